def rare_counts(name, level, control):
    both = described.loc[name].loc[[level, control]]
    n, mean = both["count"].to_numpy(), both["mean"].to_numpy()
    if not mean.any():
        return {"difference": 0.0}
    # Events that come in bunches count for less.
    exposure = n / max(1, (n - 1) @ both["std"] ** 2 / ((n - 1) @ mean))
    events, z = mean * exposure, stats.norm.ppf(0.975)
    lows, highs = confint_poisson(events, exposure, method="score")
    difference, below, above = mean[0] - mean[1], mean - lows, highs - mean
    error = np.sqrt(np.average(mean, weights=n) * (1 / exposure).sum())
    step = (z + stats.norm.ppf(0.8)) / 2 * np.sqrt((1 / exposure).sum())
    found = {
        "difference": difference,
        "low": difference - np.hypot(below[0], above[1]),
        "high": difference + np.hypot(above[0], below[1]),
        "p": 2 * stats.norm.sf(abs(difference) / error),
        "detectable": (np.sqrt(mean[1]) + step) ** 2 - mean[1],
    }
    if mean[1]:  # from the first group's share of all events
        share = np.array(proportion_confint(events[0], events.sum(), method="wilson"))
        low, high = share / (1 - share) * n[1] / n[0]
        found |= {"ratio": mean[0] / mean[1], "ratio low": low, "ratio high": high}
    return found
