# Each row stands for several cases.
rows = rows.loc[rows.index.repeat(rows[slot[frequency]].fillna(0).astype(int))]
rows = rows.reset_index(drop=True)
