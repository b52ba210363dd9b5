# %% untimed
def expectation(x):
    return x.groupby(groups).transform("median"), 1


def with_ordinary_range(judged, groups):
    ends = judged["value"][judged["score"] <= CUT].groupby(groups).agg(["min", "max"])
    return judged.assign(low=groups.map(ends["min"]), high=groups.map(ends["max"]))


# %%
def best_knee(x, expectation):
    """0 to judge the values as they are, or the knee of logarithms if those fit clearly better."""
    if (x > 0).sum() < 0.9 * x.count() or (x < 0).sum() > 2 + 0.03 * x.count():
        return 0
    knee = max(x[x > 0].quantile(0.02) / 5, 4 * steps[x.name])
    plain, logs = (scaled(x, k) - expectation(scaled(x, k))[0] for k in (0, knee))
    core = (plain.abs() <= 6 * plain.abs().median()) & (logs.abs() <= 6 * logs.abs().median())
    if not (plain[core].std() > 0 and logs[core].std() > 0):
        return 0
    gain = np.log(plain[core].std() / logs[core].std())
    gain -= np.log(np.hypot(x[core], knee)).mean()  # in log-likelihood, for each row
    return knee if gain > 0.02 + 3 / core.sum() else 0
