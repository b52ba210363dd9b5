# Each row twice: once for its successes, and once for its failures.
twice = data.index.repeat(2)
attempts = slot[rows].loc[twice, slot[strata]].reset_index(drop=True)
side = slot[side].loc[twice].reset_index(drop=True)
percent = pd.Series(np.tile([100, 0], len(data)))
tally = pd.Series(np.ravel([slot[successes], slot[trials] - slot[successes]], order="F"))
