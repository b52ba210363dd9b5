knees, expected, deviations, scores = {}, {}, {}, {}
for name in usable.columns[usable.count() > 0]:
    x = usable[name]
    # %% untimed
    knees[name] = best_knee(x, expectation)
    # %% timed
    knees[name] = best_knee(earliest(x), expectation)
    # %% as_they_are
    centre, leeway = expectation(scaled(x, knees[name]))
    # %% by_days
    days = when.dt.days_in_month / 30 if name in slot[sums] else 1  # a short month has less
    centre, leeway = expectation(scaled(x / days, knees[name]))
    centre = scaled(unscaled(centre, knees[name]) * days, knees[name])
    # %% untimed
    judged = with_ordinary_range(judge(x, centre, groups, knees[name]), groups)
    # %% timed
    judged = judge(x, centre, by_level(centre, groups), knees[name], leeway)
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
