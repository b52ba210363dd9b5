def across_series(past):
    """One regression for each step ahead, fitted to all series, each in its own units of change."""
    past = pd.DataFrame(past)
    unit = past.diff().abs().mean().replace(0, 1).fillna(1)
    past, change = past / unit, past.diff() / unit
    persistence = ((change * change.shift()).sum() / ((change**2).sum() + 5)).to_numpy()[:, None]
    means = [past.rolling(width, min_periods=1).mean() for width in slot[widths]]
    base, forecasts = means.pop(), []
    origins = slice(None, None, -1 - past.size // 30_000)  # latest first; some are enough
    for ahead in range(1, HORIZON + 1):
        inputs = [(mean - base)[origins] for mean in means]
        # %% seasonal
        for length in map(round, SEASONS):
            shared = (past.shift(-ahead % length) - base)[origins].mean(axis=1)  # a season ago
            inputs.append(np.outer(shared, np.ones(len(unit))))
        # %%
        inputs = np.nan_to_num(np.stack(inputs, axis=-1))
        inputs = np.concatenate([inputs, inputs * persistence], axis=-1)
        outcome = (past.shift(-ahead) - base)[origins].to_numpy()
        x, y = inputs[np.isfinite(outcome)], outcome[np.isfinite(outcome)]
        weights = 1 / (1 + abs(x).sum(axis=1))
        for _ in range(3):  # reweighted, so that a few wild series do not decide
            effects = np.linalg.solve(x.T * weights @ x + np.eye(x.shape[1]), x.T * weights @ y)
            weights = 1 / abs(y - x @ effects).clip(0.5)
        forecasts.append((base.iloc[-1] + inputs[0] @ effects) * unit)
    return np.array(forecasts)
