rng = np.random.default_rng(SEED)
draws = (rng.integers(len(y), size=len(y)) for _ in range(slot[resamples]))
resampled = pd.DataFrame([y.iloc[drawn].groupby(x.iloc[drawn]).mean() for drawn in draws])
is_first = resampled.rank(axis=1, ascending=False, method="max") == 1  # a tie is no lead
leads = is_first.mean().sort_values(ascending=False, kind="stable")
leads.head().to_frame("share of resamples led")
