from functools import cache


def follow(y, phases, dates):
    """What to expect of one series, by the season and the smoothing that foretell it best."""
    if len(y) < 8:
        return np.full(len(y), np.median(y)), np.ones(len(y)), "the median of the series"

    @cache
    def fit(name, reach):
        return decompose(y, phases[name], reach)

    def errors(name, reach):
        return np.sort(np.abs(y - sum(fit(name, reach)[:2])))

    half = len(y) // 2
    drift = np.median(y[half:] - y[:-half]) / half * np.arange(len(y)) + np.median(y)
    y = y - drift
    phases = {"": None} | {
        name: phase for name, phase in phases.items() if np.median(np.bincount(phase)[phase]) >= 2
    }
    name = min(phases, key=lambda name: np.sqrt(errors(name, 5)).mean() * (1.04 if name else 1))
    reaches = [reach for reach in (40, 15, 5, 2) if reach < len(y)]
    reach = min(reaches, key=lambda reach: errors(name, reach)[: len(y) * 9 // 10].mean())
    trend, season, leeway, trusted = fit(name, reach)
    sigma = noise(y - season - trend)
    for side in (-1, 1):  # beside a lasting shift, a point need only agree with one side of it
        beside, error = line(y - season, trusted, side * np.arange(1, max(reach, 4) + 1))
        agrees = (np.abs(y - season - beside) < 3 * sigma) & (error < 2) & trusted
        trend = np.where(agrees & (np.abs(y - season - trend) > 3 * sigma), beside, trend)
    for date in dates:  # what comes back on the same date, such as a holiday, is expected
        again = usual(y - season - trend, date)
        is_back = np.abs(again) > 3 * sigma
        season, leeway = season + again * is_back, leeway + is_back * np.abs(again) / sigma / 10
    return drift + trend + season, leeway, "the trend" + (name and f" and the {name}")
