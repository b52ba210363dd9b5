PRIOR = pd.Series(slot[prior])
ORIGINS = slot[origins]


def after(values, origins):
    """What followed each origin, with NaN past the end."""
    padded = np.vstack([values, np.full((HORIZON, values.shape[1]), np.nan)])
    return np.array([padded[origin : origin + HORIZON] for origin in origins])


def combine(values, origins):
    """Averages the models. At each origin, their weights follow the errors known by then."""
    forecasts, spread = predict(values, origins)
    weights = []
    for origin in origins:
        errors = forecasts - after(values[:origin], np.minimum(origins, origin))[:, None]
        sizes = np.sqrt(np.nansum(errors**2, axis=(0, 2))) + 1e-100
        evidence = np.isfinite(errors[:, 0]).sum() / HORIZON
        loss = (sizes / sizes.mean(axis=0)).mean(axis=1).clip(0.01)
        weights.append(softmax(np.log(PRIOR.to_numpy()) - min(evidence**0.5, 10) * np.log(loss)))
    return np.einsum("om,omhs->ohs", weights, forecasts), forecasts, spread, weights[-1]


values, parts = history.to_numpy(), slice(history.shape[1])
# %% overall
values = np.column_stack([values, history.ffill().sum(axis=1)])  # their sum, for its spread
# %% overall_known
known_overall = np.ma.masked_invalid(known[:, parts]).mean(axis=1, keepdims=True)
known = np.hstack([known[:, parts], known_overall.filled(np.nan)])
# %%
combined, members, spread, weights = combine(values, [*ORIGINS, len(values)])
actual = after(values, ORIGINS)
