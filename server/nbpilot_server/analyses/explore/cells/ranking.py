slot[answer] = rows.sort_values(slot[measure], ascending=slot[lowest_first], kind="stable")
slot[answer] = slot[answer].head(slot[top])
# % if is_sampled
slot[answer]
# % else
df.loc[slot[answer].index]
# % endif
