def ranks(name, level, control):
    """The difference is the chance that an answer is above one of the control's, less below."""
    a, b = (values[name][group == each].dropna().to_numpy() for each in (level, control))
    with np.errstate(all="ignore"):
        test = rank_compare_2indep(a, b)
    difference, error = 2 * test.prob1 - 1, 2 * np.sqrt(test.var_prob)
    if not error:  # the groups do not overlap, or all answers are the same
        return {"difference": difference, "p": stats.mannwhitneyu(a, b).pvalue if difference else 1}
    low, high = np.clip(stats.t.interval(0.95, test.df, difference, error), -1, 1)
    detectable = stats.t.ppf([0.975, 0.8], test.df).sum() * error
    return {
        "difference": difference,
        "low": low,
        "high": high,
        "p": test.pvalue,
        "detectable": detectable,
    }
