def rare_counts(name, level, control):
    n, mean, std = described.loc[name].loc[[level, control], ["count", "mean", "std"]].to_numpy().T
    if not mean.any():
        return {"difference": 0.0}
    # Events that come in bunches count for less.
    exposure = n / max(1, (n - 1) @ std**2 / ((n - 1) @ mean))
    found = from_limits(mean, *confint_poisson(mean * exposure, exposure, method="score"))
    width = np.sqrt((1 / exposure).sum())
    z = found["difference"] / width / np.sqrt(np.average(mean, weights=n))
    reach = np.sqrt(mean[1]) + stats.norm.ppf([0.975, 0.8]).sum() * width / 2
    return found | {"p": 2 * stats.norm.sf(abs(z)), "detectable": reach**2 - mean[1]}
