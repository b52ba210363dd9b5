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
