from scipy.ndimage import median_filter

# %% known


def known_effects(past, origin):
    """What `known` adds to each series, from a regression of changes on changes."""
    inputs = before(known, origin + HORIZON, WINDOW + HORIZON)
    changes = np.diff(np.dstack([past, inputs[:WINDOW]]), axis=0)
    changes = np.ma.masked_invalid(changes + 0 * changes.sum(axis=2, keepdims=True))
    for phase in range(slot[phases]):  # what recurs with the season is left to the models
        changes[phase :: slot[phases]] -= changes[phase :: slot[phases]].mean(axis=0)
    products = np.einsum("tsi,tsj->sij", changes.filled(0), changes.filled(0))
    ridge = (products[:, 1:, 1:] * 0.01 + 1e-9) * np.eye(inputs.shape[2])
    effects = np.linalg.solve(products[:, 1:, 1:] + ridge, products[:, 1:, :1])[:, :, 0]
    inputs = np.ma.masked_invalid(inputs)
    return ((inputs - inputs[:WINDOW].mean(axis=0)).filled(0) * effects).sum(axis=2)


# %%


def before(values, end, length=WINDOW):
    """The last rows before row `end`, with NaN where there are too few."""
    rows = values[max(end - length, 0) : end]
    return np.concatenate([np.full((length - len(rows), *rows.shape[1:]), np.nan), rows])


def predict(values, origins):
    """Each model's forecasts from each origin, and the spread to expect around them."""
    raw = np.hstack([before(values, origin) for origin in origins])  # side by side
    is_positive = ~(raw <= 0).any(axis=0)
    past = np.where(is_positive, np.sqrt(abs(raw)), raw)  # larger values swing more
    # %% known
    effects = np.hstack(list(map(known_effects, np.hsplit(past, len(origins)), origins)))
    past = past - effects[:WINDOW]
    # %% seasonal
    pattern = seasonal_pattern(slot[unbroken])
    plain = past - pattern[:WINDOW]
    # %% plain
    plain = past
    # %% gaps
    plain = pd.DataFrame(plain).interpolate().to_numpy()
    # %% spikes
    middle = median_filter(pd.DataFrame(plain).bfill().fillna(0), (5, 1), mode="nearest")
    reach = 4 * pd.DataFrame(plain).diff().abs().mean().fillna(0).to_numpy()
    plain = plain.clip(middle - reach, middle + reach)  # a lone spike tells little of the future
    # %%
    forecast, spread = structural(slot[whole])
    others = [theta(plain), damped_trend(plain)]
    # %% pooled
    others.append(np.hstack(list(map(across_series, np.hsplit(plain, len(origins))))))
    # %%
    forecasts = np.array([forecast, *slot[others]])
    # %% known
    forecasts += effects[WINDOW:]
    # %%
    forecasts = np.where(is_positive, forecasts.clip(0) ** 2 + spread[0] ** 2, forecasts)
    forecasts = np.where((raw < 0).any(axis=0), forecasts, forecasts.clip(0))
    stretch = np.where(is_positive, 2 * np.sqrt(abs(forecasts[0])), 1)
    spread *= np.vstack([stretch, stretch.mean(axis=0)])
    spread *= 1 + 4 / np.isfinite(raw).sum(axis=0).clip(1)  # a short series flatters any model

    recent = pd.DataFrame(raw).ffill().to_numpy()
    last = np.tile(recent[-1], (HORIZON, 1))
    # %% lag
    naive = recent[np.arange(HORIZON) % slot[lag] - slot[lag]]
    forecasts = np.array([*forecasts, last, np.where(np.isnan(naive), last, naive)])
    # %% no_lag
    forecasts = np.array([*forecasts, last])
    # %%
    is_constant = np.fmin.reduce(raw) == np.fmax.reduce(raw)
    forecasts[..., is_constant], spread[:, is_constant] = recent[-1, is_constant], 0
    return (np.array(np.split(each, len(origins), axis=-1)) for each in (forecasts, spread))
