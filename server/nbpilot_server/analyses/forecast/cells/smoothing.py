from itertools import product

from scipy.special import softmax

# %% seasonal


def seasonal_pattern(past):
    """Offsets for the past and the horizon, shrunk as far as the cycles disagree."""
    offsets = np.zeros((WINDOW + HORIZON, past.shape[1]))
    for length in map(round, SEASONS):
        level = past - offsets[:WINDOW] - np.outer(np.arange(WINDOW), slope(past))
        cycles = level[WINDOW % length :].reshape(-1, length, past.shape[1])
        cycles = np.ma.masked_invalid(cycles - cycles.mean(axis=1, keepdims=True))
        weights = 0.85 ** np.arange(len(cycles))[::-1]
        mean = np.ma.average(cycles, axis=0, weights=weights)
        noise = cycles.var(axis=0, ddof=1).mean(axis=0) / cycles.count(axis=0)[0]
        pattern = (
            mean * (1 - (0.7 if length < 50 else 1) * noise / mean.var(axis=0)).clip(0)
        ).filled(0)
        offsets += pattern[np.arange(-WINDOW, HORIZON) % length]
    return offsets


# %%


def slope(past):
    """Of each column's straight line; less than that where there are very few points."""
    time = np.isfinite(past).cumsum(axis=0)
    time = np.isfinite(past) * (time - (time[-1] + 1) / 2)
    return np.nansum(time * past, axis=0) / ((time**2).sum(axis=0) + 2)


def smooth(past, settings, trend=0, drift=0):
    """Exponential smoothing with each (alpha, beta, phi), averaged by how well each fits."""
    alpha, beta, phi = np.array(settings).T[:, :, None]
    level, squares = pd.DataFrame(past).bfill().to_numpy()[0], 1e-200
    for row in past:
        step = np.isfinite(row) * (phi * trend + drift)
        error = np.nan_to_num(row - level - step)
        level, squares = level + step + alpha * error, squares + error**2
        trend = np.where(np.isfinite(row), phi * trend, trend) + alpha * beta * error
    weights = softmax(-np.isfinite(past).sum(axis=0) / 4 * np.log(squares), axis=0)
    steps = [(weights * trend * phi**ahead).sum(axis=0) + drift for ahead in range(1, HORIZON + 1)]
    return (weights * level).sum(axis=0) + np.cumsum(steps, axis=0)


ALPHAS = [0.02, 0.05, 0.1, 0.2, 0.35, 0.5, 0.75, 1]


def theta(past):
    return smooth(past, list(product(ALPHAS, [0], [0])), drift=slope(past) / 2)


def damped_trend(past):
    return smooth(past, list(product(ALPHAS, [0.02, 0.2], [0.85, 0.97])), trend=slope(past))
