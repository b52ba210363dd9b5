times = slot[rows][slot[frequency]].fillna(0).astype(int)
cases = slot[rows].loc[times.index.repeat(times)].reset_index(drop=True)
