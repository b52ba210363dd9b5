# %% rates
def proportion_confint(events, n, method):
    """Wilson's interval."""
    z = stats.norm.ppf(0.975)
    margin = z * np.sqrt(events * (n - events) / n + z**2 / 4)
    return [((events + z**2 / 2 + sign * margin) / (n + z**2)).clip(0, 1) for sign in (-1, 1)]


# %% rare_counts
def confint_poisson(count, exposure, method):
    """The score interval."""
    z = stats.norm.ppf(0.975)
    margin = z * np.sqrt(count + z**2 / 4)
    return [((count + z**2 / 2 + sign * margin) / exposure).clip(0) for sign in (-1, 1)]


# %% ranks
def rank_compare_2indep(a, b):
    """Brunner and Munzel's test, from the share of the other group that each answer is above."""
    both = np.split(stats.rankdata(np.r_[a, b]), [len(a)])
    above = (both[0] - stats.rankdata(a)) / len(b), (both[1] - stats.rankdata(b)) / len(a)
    parts = np.array([each.var(ddof=1) / len(each) for each in above])
    df = parts.sum() ** 2 / (parts**2 / [len(a) - 1, len(b) - 1]).sum()
    p = 2 * stats.t.sf(abs(above[0].mean() - 0.5) / np.sqrt(parts.sum()), df)
    return pd.Series({"prob1": above[0].mean(), "var_prob": parts.sum(), "df": df, "pvalue": p})


# %% family
def multipletests(p, method):
    """Holm's method: which tests reject, and their corrected p-values."""
    ordered = p.sort_values(kind="stable")
    corrected = (ordered * np.arange(len(p), 0, -1)).cummax().clip(upper=1)[p.index]
    return corrected <= 0.05, corrected


# %% anova
def anova_oneway(y, groups, use_var):
    """Welch's ANOVA."""
    n, mean, variance = pd.Series(y).groupby(groups).agg(["count", "mean", "var"]).to_numpy().T
    weights, k = n / variance, len(n)
    between = weights @ (mean - np.average(mean, weights=weights)) ** 2 / (k - 1)
    unevenness = ((1 - weights / weights.sum()) ** 2 / (n - 1)).sum() / (k**2 - 1)
    F, df = between / (1 + 2 * (k - 2) * unevenness), (k - 1, 1 / (3 * unevenness))
    p = stats.f.sf(F, *df)
    return pd.Series({"statistic": F, "df_num": df[0], "df_denom": df[1], "pvalue": p})
