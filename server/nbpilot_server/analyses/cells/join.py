slot[lookups]


def add_lookups(table):
    slot[joins]
    return table


df = add_lookups(df)
df.head()
