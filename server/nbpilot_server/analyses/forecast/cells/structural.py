from scipy import linalg, stats

HORIZON = slot[horizon]
# %% seasonal
SEASONS = slot[seasons]  # in periods
# %%
WINDOW = slot[window]  # the models look back this many periods
PACE = slot[pace]  # the shorter the period, the less a trend moves in it


def mixtures(count):
    """For many mixtures of the parts, how two changes covary when they are 0, 1, ... apart."""
    draws = iter(stats.qmc.Sobol(24, seed=0).random(count).T[:, :, None])
    lag = np.arange(WINDOW + HORIZON)

    def between(low, high):
        return low * (high / low) ** next(draws)

    noise = between(0.02, 3) * (lag == 0)
    wave = np.where(next(draws) < 0.2, 8 * np.cos(2 * np.pi * lag / between(5, 30)), 1)
    passing = noise + between(0.01, 4) * np.exp(-lag / between(1, 20)) * wave
    # %% seasonal
    for length in SEASONS:
        shape = np.exp(-(np.sin(np.pi * lag / length) ** 2) * between(1, 20 * length))
        memory = np.exp(-lag / length / between(10, 1000))
        passing += (next(draws) < 0.8) * between(0.005, 100) * shape * memory
    # %%
    lag = lag[:-1]
    level = between(0.005 / PACE, 2 / PACE**0.5) * (lag == 0)
    trend = (
        between(0.0005 / PACE, 1 / PACE**0.5) / PACE * np.exp(-lag / between(1.5, 12) / PACE**0.5)
    )
    drift = between(0.01 / PACE, 4) / PACE
    passing = 2 * passing[:, lag] - passing[:, lag + 1] - passing[:, abs(lag - 1)]
    return passing + level + trend + drift


def structural(past):
    """The forecasts, and the standard deviations of each and (in a last row) of their sum."""
    changes = np.diff(past, axis=0)[::-1]  # newest first: a short series just stops sooner
    seen, n = np.isfinite(changes), len(changes)
    changes, count = np.nan_to_num(changes), seen.sum(axis=0)
    recency = seen / (1 + np.arange(n)[:, None] / slot[memory]) ** 2  # late surprises count most
    recency /= recency.sum(axis=0).clip(1e-9)
    times = np.r_[-np.arange(n), 1 : HORIZON + 1]
    lags, evidence, mean, variance = abs(times[:, None] - times), -np.inf, 0, 0
    for covariance in mixtures(slot[mixtures]):
        root = linalg.cholesky(covariance[lags], lower=True)
        surprises = linalg.solve_triangular(root[:n, :n], changes, lower=True) * seen
        squares = surprises**2 + 1e-200
        fit = -count / 2 * np.log(squares.sum(axis=0)) - np.log(root.diagonal()[:n]) @ seen
        fit *= 45 / count.clip(75)  # tempered, so that no one mixture takes all the weight
        evidence = np.logaddexp(evidence, fit)
        weight = np.exp(fit - evidence)
        ahead = root[n:].cumsum(axis=0)
        unknown = (np.vstack([ahead, ahead.sum(axis=0)])[:, ::-1] ** 2).cumsum(axis=1)[:, ::-1]
        mean += weight * (ahead[:, :n] @ surprises - mean)
        variance += weight * (unknown[:, count] * (recency * squares).sum(axis=0) - variance)
    return past[-1] + mean, np.sqrt(variance)
