rng = np.random.default_rng(SEED)
leaders = []
for _ in range(slot[resamples]):
    drawn = rng.integers(len(y), size=len(y))
    resampled = y.iloc[drawn].groupby(x.iloc[drawn]).agg(slot[aggregate])
    # % if lowest_first
    leaders.append(resampled.idxmin())
    # % else
    leaders.append(resampled.idxmax())
    # % endif
slot[stays] = leaders.count(slot[answer].index[0]) / len(leaders)
pd.Series(leaders).value_counts(normalize=True).head().to_frame("share of resamples led")
