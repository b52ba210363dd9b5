rng = np.random.default_rng(SEED)
draws = (rng.integers(len(y), size=len(y)) for _ in range(slot[resamples]))
means = [y.iloc[drawn].groupby(x.iloc[drawn], observed=True).mean() for drawn in draws]
resampled = pd.DataFrame(means)
is_first = resampled.rank(axis=1, ascending=False, method="max") == 1  # a tie is no lead
leads = is_first.mean().sort_values(ascending=False, kind="stable")
