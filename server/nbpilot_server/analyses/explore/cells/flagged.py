reasons = flags["column"] + np.where(flags["is high"], " is unusually high", " is unusually low")
flagged = slot[frame].loc[flags.index.unique()].rename_axis(slot[row])
flagged[slot[score]] = flags["score"].groupby(level=0).max()
flagged[slot[reason]] = reasons.groupby(level=0).agg("; ".join)
