def relation(name, known, logs):
    """How far a column lies from what its partners imply, as they are or in logarithms."""
    used = [name, *partners[name]]
    knee = {each: logs * (lowest[each] / 100 if lowest[each] > 0 else steps[each]) for each in used}
    y, *inputs = (scaled(usable[each][known], knee[each]) for each in used)
    # %% context
    inputs += [scaled(expected[each][known], knee[each]) for each in used]
    # %%
    centre, leeway = resistant(y.to_numpy(), np.column_stack(inputs), len(used) - 1)
    error = np.log((unscaled(centre, knee[name]) - usable[name][known]).abs() + steps[name] / 3)
    return error.mean() + 0.05 * logs, y, pd.Series(centre, known), knee[name], leeway


lowest, fitted, broken = usable.min(), {}, []
for name, others in partners.items():
    known = deviations[[name, *others]].dropna().index
    if len(known) < 10 + 5 * len(others):
        continue
    may_log = (usable[[name, *others]].quantile(0.02) >= 0).all()
    fits = (relation(name, known, logs) for logs in range(1 + may_log))
    _, y, centre, knee, leeway = min(fits, key=lambda fit: fit[0])
    spread = (y - y.median()).abs().median()
    if (y - centre).abs().median() > 0.85 * spread:
        continue  # the partners say too little
    band = np.ceil(centre.rank(pct=True) * np.clip(len(known) // 100, 1, 3))
    # No fitted curve is exact, so a gap of a percent or two means nothing.
    least = (scaled(1.005 * unscaled(centre, knee), knee) - centre).abs()
    least = least.clip(spread / 600, spread / 60)
    judged = judge(usable[name][known], centre, groups[known] * 6 + band, knee, leeway, least)
    fitted[name] = judged["expected"]
    broken.append(judged.assign(own=deviations[name].abs())[judged["score"] > CUT])

if broken:  # a broken relation shows in each of its columns, and is told from the furthest out
    broken = pd.concat(broken).sort_values("own", ascending=False, kind="stable")
    broken["score"] = broken["score"].groupby(level=0).transform("max")
    broken = broken.groupby(level=0).head(1).drop(columns="own")
    findings.append(broken.assign(kind="combination"))
print(f"Rows that break a relation between columns: {len(broken):,}")
