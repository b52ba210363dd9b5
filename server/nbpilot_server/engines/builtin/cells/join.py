# % for lookup in lookups
slot[lookup.code]
slot[lookup.variable] = slot[lookup.variable].set_index(slot[lookup.key])
# % if lookup.renamed
slot[lookup.variable] = slot[lookup.variable].rename(columns=slot[lookup.renamed])
# % endif
# % endfor


def add_lookups(table):
    # % for lookup in lookups[:-1]
    table = table.join(slot[lookup.variable], on=slot[lookup.on], validate="many_to_one")
    # % endfor
    # % set last = lookups[-1]
    return table.join(slot[last.variable], on=slot[last.on], validate="many_to_one")


shape_before = df.shape
df = add_lookups(df)
df.head()
