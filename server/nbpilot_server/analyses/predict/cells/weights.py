def greedy_picks(rows, steps=20):
    """Again and again, adds the candidate that most improves the average so far."""
    actual, options = y_checked[rows], [p[rows] for p in out_of_fold.values()]
    total, picks = 0, []
    for step in range(1, steps + 1):
        losses = [row_loss(actual, (total + option) / step).mean() for option in options]
        picks.append(np.argmin(losses))
        total = total + options[picks[-1]]
    return picks


# Choosing on several resamples keeps the weights from chasing noise.
rng = np.random.default_rng(SEED)
resamples = rng.integers(len(y_checked), size=(8, slot[drawn]))
picks = np.array(list(out_of_fold))[np.concatenate([greedy_picks(rows) for rows in resamples])]
weights = pd.Series(picks).value_counts(normalize=True).loc[lambda share: share >= 0.04]
weights = (weights / weights.sum()).rename("weight")
blended = sum(weight * out_of_fold[name] for name, weight in weights.items())
