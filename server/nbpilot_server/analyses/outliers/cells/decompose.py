from scipy.ndimage import median_filter


def decompose(y, phase, reach):
    """Trend and season at each point, from the other points alone. Spikes have no say in them."""
    season = np.zeros(len(y))
    if phase is not None:
        cycle = len(y) // (np.sum(np.diff(phase) < 0) + 1)
        season = usual(y - median_filter(y, min(2 * cycle, len(y)) | 1, mode="reflect"), phase)
    level = y - season
    near, wide = (
        median_filter(level, 2 * min(r, len(y) // 3) + 1, mode="mirror") for r in (reach, 15)
    )
    trusted = np.abs(level - near) < 3.5 * max(noise(np.diff(level)) / 1.4, noise(level - near))
    trusted &= np.abs(level - wide) < 4 * noise(level[7:] - level[:-7])
    for _ in range(2):
        neighbours = np.r_[-reach:0, 1 : reach + 1]
        if phase is not None:
            trend = line(y - season, trusted, neighbours)[0]
            season = other_cycles(y - np.where(np.isnan(trend), wide, trend), trusted, phase)
        trend, leeway = line(y - season, trusted, neighbours)
        trend, leeway = np.where(np.isnan(trend), wide, trend), np.nan_to_num(leeway, nan=2)
        gap = np.abs(y - season - trend) / leeway
        trusted |= gap < 3 * noise(gap)
    return trend, season, leeway, trusted


def follow(y, phases, dates):
    """What to expect of one series, by the season and the smoothing that foretell it best."""
    if len(y) < 8:
        return np.full(len(y), np.median(y)), np.ones(len(y)), "none"

    def errors(name, reach):
        return np.sort(np.abs(y - sum(decompose(y, phases[name], reach)[:2])))

    half = len(y) // 2
    drift = np.median(y[half:] - y[:-half]) / half * np.arange(len(y)) + np.median(y)
    y = y - drift
    phases = {"none": None} | {
        name: phase for name, phase in phases.items() if np.median(np.bincount(phase)[phase]) >= 2
    }
    name = min(phases, key=lambda name: np.sqrt(errors(name, 5)).mean())
    reaches = [reach for reach in (40, 15, 5, 2) if reach < len(y)]
    reach = min(reaches, key=lambda reach: errors(name, reach)[: len(y) * 9 // 10].mean())
    trend, season, leeway, trusted = decompose(y, phases[name], reach)
    sigma = noise(y - season - trend)
    for side in (-1, 1):  # beside a lasting shift, a point need only agree with one side of it
        beside, error = line(y - season, trusted, side * np.arange(1, max(reach, 4) + 1))
        agrees = (np.abs(y - season - beside) < 3 * sigma) & (error < 2) & trusted
        trend = np.where(agrees & (np.abs(y - season - trend) > 3 * sigma), beside, trend)
    for date in dates:  # what comes back on the same date, such as a holiday, is expected
        again = usual(y - season - trend, date)
        is_back = np.abs(again) > 3 * sigma
        season, leeway = season + again * is_back, leeway + is_back * np.abs(again) / sigma / 10
    return drift + trend + season, leeway, name
