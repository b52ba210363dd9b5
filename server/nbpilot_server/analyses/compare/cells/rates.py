def rates(name, level, control):
    events, n = described.loc[name].loc[[level, control], ["sum", "count"]].to_numpy(float).T
    found = from_limits(events / n, *proportion_confint(events, n, method="wilson"))
    table = np.array([events, n - events])
    if stats.contingency.expected_freq(table).min() < 5:
        found["p"] = stats.fisher_exact(table.astype(int)).pvalue
    else:
        found["p"] = stats.chi2_contingency(table, correction=False).pvalue
    # The change from the control's rate, towards a half, that has 80% power (by Cohen's h).
    start, step = table[:, 1].min() / n[1], stats.norm.ppf([0.975, 0.8]).sum() / 2
    angle = np.arcsin(np.sqrt(start)) + step * np.sqrt((1 / n).sum())
    return found | {"detectable": np.sin(angle) ** 2 - start if angle < np.pi / 2 else np.nan}
