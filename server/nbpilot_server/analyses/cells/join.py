slot[lookups]


def add_lookups(table):
    return slot[joins]


df = add_lookups(df)
df.head()
