knees, expected, deviations, scores = {}, {}, {}, {}
for name in usable.columns[usable.count() > 0]:
    x = usable[name]
    knees[name] = best_knee(x)
    # %% as_they_are
    centre, leeway = expectation(scaled(x, knees[name]))
    # %% by_days
    days = when.dt.days_in_month / 30 if name in slot[sums] else 1  # a short month has less
    centre, leeway = expectation(scaled(x / days, knees[name]))
    centre = scaled(unscaled(centre, knees[name]) * days, knees[name])
    # %% untimed
    judged = judge(x, centre, groups, knees[name])
    ends = x.drop(judged.index[judged["score"] > CUT]).groupby(groups).agg(["min", "max"])
    judged = judged.assign(low=groups.map(ends["min"]), high=groups.map(ends["max"]))
    # %% timed
    # The noise of a series often grows with its level.
    bands = (centre.groupby(groups).transform("count") // 40).clip(1, 5)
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
