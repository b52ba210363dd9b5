from sklearn.preprocessing import PolynomialFeatures


def regression(name, logs):
    """A column from its partners, by least squares on the rows that fit best, and its leeway."""
    used = [name, *partners[name]]
    knee = {
        each: logs * max(steps[each] * (lowest[each] <= 0), lowest[each] / 100) for each in used
    }
    known = deviations[used].dropna().index
    inputs = [scaled(usable[each][known], knee[each]) for each in used]
    # %% context
    inputs += [scaled(expected[each][known], knee[each]) for each in used]
    # %%
    y, X = inputs[0].to_numpy(), np.column_stack(inputs[1:])
    X = (X - X.mean(axis=0)) / (X.std(axis=0) + 1e-300)
    straight = np.column_stack([np.ones(len(X)), X])
    curves = PolynomialFeatures((2, 2), include_bias=False).fit_transform(X[:, : len(used) - 1])
    curved = np.column_stack([straight, curves]) if len(X) > 20 * curves.shape[1] else straight
    few = np.random.default_rng(SEED).permutation(len(y))[:5000]
    best = few
    for design, widens in [(straight, 0)] * 4 + [(curved, 0)] * 3 + [(curved, 1)] * 3:
        fit = np.linalg.lstsq(design[best], y[best], rcond=1e-8)[0]
        errors = np.abs(y[few] - design[few] @ fit)
        best = few[errors <= np.quantile(errors, 0.75) * (3 if widens else 1)]
    inverse = np.linalg.pinv(design[best].T @ design[best], rcond=1e-12)
    leverage = ((design @ inverse) * design).sum(axis=1)
    variance = 1 + leverage
    variance[best] = 1 - leverage[best].clip(max=0.9)  # these rows drew the fit towards them
    # Where the partners are themselves far out, the curve is little more than a guess.
    leeway = np.sqrt(variance + (leverage * len(best) / design.shape[1] / 8) ** 2)
    centre = pd.Series(design @ fit, known)
    error = np.log((unscaled(centre, knee[name]) - usable[name][known]).abs() + steps[name] / 3)
    return error.mean() + 0.01 * logs, centre, knee[name], leeway


combined, fitted, lowest = [], {}, usable.min()
for name, others in partners.items():
    if len(deviations[[name, *others]].dropna()) < 10 + 5 * len(others):
        continue
    may_log = (usable[[name, *others]].quantile(0.02) >= 0).all()
    fits = [regression(name, logs) for logs in range(1 + may_log)]
    _, centre, knee, leeway = min(fits, key=lambda fit: fit[0])
    y = scaled(usable[name][centre.index], knee)
    spread = (y - y.median()).abs().median()
    if (y - centre).abs().median() > 0.85 * spread:
        continue  # the partners say too little
    band = np.ceil(centre.rank(pct=True) * np.clip(len(centre) // 100, 1, 3))
    judged = judge(
        usable[name][centre.index],
        centre,
        groups[centre.index] * 6 + band,
        knee,
        leeway,
        least=spread / 60,
    )
    found, fitted[name] = judged[judged["score"] > CUT], judged["expected"]
    combined.append(found.assign(kind="combination", own=deviations[name][found.index].abs()))

# A broken relation shows in each of its columns. It is told from the one that is furthest out.
broken = pd.concat([findings[-1].iloc[:0].assign(own=0.0), *combined])
broken["score"] = broken["score"].groupby(level=0).transform("max")
broken = broken.sort_values("own", ascending=False, kind="stable").groupby(level=0).head(1)
findings.append(broken.drop(columns="own"))
print(f"Rows that break a relation between columns: {len(broken):,}")
