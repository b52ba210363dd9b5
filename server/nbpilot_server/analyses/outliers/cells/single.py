# %% untimed
def expectation(x):
    return x.groupby(groups).transform("median"), 1


# %%
def best_knee(x):
    """0 to judge the values as they are, or the knee of logarithms if those fit clearly better."""
    if (x > 0).sum() < 0.9 * x.count():
        return 0
    knee = max(x[x > 0].quantile(0.02) / 5, steps[x.name])
    # %% timed
    x = x.loc[point[x.dropna().index].nsmallest(3000).index]  # enough to choose by
    # %%
    plain, logs = ((scaled(x, k) - expectation(scaled(x, k))[0]).abs() for k in (0, knee))
    core = (plain <= 6 * plain.median()) & (logs <= 6 * logs.median())
    if not (plain[core].any() and logs[core].any()):
        return 0
    gain = np.log(np.mean(plain[core] ** 2) / np.mean(logs[core] ** 2)) / 2
    gain -= np.log(np.hypot(x[core], knee)).mean()  # in log-likelihood, for each row
    return knee if gain > 0.02 + 3 / core.sum() else 0


knees, expected, deviations, scores = {}, {}, {}, {}
for name in slot[columns]:
    x = usable[name]
    knees[name] = best_knee(x)
    centre, leeway = expectation(scaled(x, knees[name]))
    # %% untimed
    judged = judge(x, centre, groups, knees[name])
    ordinary = finite[name].mask(coded[name]).drop(judged.index[judged["score"] > CUT])
    ends = ordinary.groupby(groups).agg(["min", "max"])
    judged = judged.assign(low=groups.map(ends["min"]), high=groups.map(ends["max"]))
    judged["expected"] = finite[name].mask(coded[name]).groupby(groups).transform("median")
    # %% timed
    # The noise of a series often grows with its level.
    bands = (centre.groupby(groups).transform("count") // 60).clip(1, 5)
    band = np.ceil(centre.groupby(groups).rank(pct=True) * bands)
    judged = judge(x, centre, groups * 6 + band, knees[name], leeway)
    # %%
    findings.append(judged[judged["score"] > CUT].assign(kind=slot[kind]))
    expected[name], scores[name] = unscaled(centre, knees[name]), judged["score"]
    deviations[name] = judged["deviation"][judged["score"] <= CUT]

expected, deviations, scores = (
    pd.DataFrame(each, rows.index) for each in (expected, deviations, scores)
)
alone = pd.DataFrame({"in logarithms": pd.Series(knees) > 0, "flagged": (scores > CUT).sum()})
logged = list(alone.index[alone["in logarithms"]])[:100]
alone["highest score"] = scores.max()
alone.sort_values("highest score", ascending=False).head(30)
