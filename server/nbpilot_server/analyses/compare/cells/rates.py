def rates(name, level, control):
    both = described.loc[name].loc[[level, control]]
    (k, k0), (n, n0), (rate, rate0) = both["sum"], both["count"].astype(float), both["mean"]
    low, high = confint_proportions_2indep(k, n, k0, n0, method="newcomb")
    table = np.array([[k, n - k], [k0, n0 - k0]])
    if stats.contingency.expected_freq(table).min() < 5:
        p = stats.fisher_exact(table.round().astype(int)).pvalue
    else:
        p = stats.chi2_contingency(table, correction=False).pvalue
    found = {"difference": rate - rate0, "low": low, "high": high, "p": p}
    # The change from the control's rate, towards a half, that has 80% power (Cohen's h).
    start, step = min(rate0, 1 - rate0), stats.norm.ppf([0.975, 0.8]).sum() / 2
    angle = np.arcsin(np.sqrt(start)) + step * np.sqrt(1 / n + 1 / n0)
    found["detectable"] = np.sin(angle) ** 2 - start if angle < np.pi / 2 else np.nan
    if k0 and k + k0 < n + n0:
        with np.errstate(all="ignore"):
            ends = confint_proportions_2indep(k, n, k0, n0, "score", "ratio", correction=False)
        found |= {"ratio": rate / rate0, "ratio low": ends[0], "ratio high": ends[1]}
    return found
