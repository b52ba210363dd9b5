# %% rows
unit = pd.Series(values.index, values.index)  # each row is a unit of its own


# %%
def regression(y, control):
    """Of `y` on the groups that it has: the control's mean, then how far each other is from it."""
    others = pd.get_dummies(group[y.index].cat.remove_unused_categories()).drop(columns=control)
    X = np.column_stack([np.ones(len(y)), others])
    # %% baseline
    X = np.column_stack([X, baseline[y.index] - baseline[y.index].mean()])
    # %% plain
    model = sm.OLS(y, X)
    # %% weighted
    model = sm.WLS(y, X, trials[y.index])
    # %% few
    fit = model.fit()
    with np.errstate(all="ignore"):  # an exact fit has no error to divide by
        table, covariance = clustered(fit, unit[y.index])
    return fit, covariance, table["df"].to_numpy()
    # %% many
    fit = model.fit(cov_type="cluster", cov_kwds={"groups": unit[y.index].factorize()[0]})
    df = unit[y.index].groupby(group[y.index], observed=True).nunique().min() - 1
    return fit, fit.cov_params().to_numpy(), np.full(X.shape[1], df)


# %%


def modelled(name, level, control):
    # %% two
    y = values[name][group.isin([level, control])].dropna()
    # %% baseline
    y = values[name].dropna()
    # %% ranked
    if name in slot[ordered]:  # mean ranks on this scale differ by "higher, less lower"
        y = 2 * y.rank() / len(y)
    # %%
    fit, covariance, df = regression(y, control)
    # %% two
    place = 1
    # %% baseline
    place = groups.index(level)
    # %%
    pick = np.zeros((2, len(covariance)))  # the two groups' means, from the coefficients
    pick[:, 0] = pick[0, place] = 1
    # %% even
    return from_means(pick @ fit.params, pick @ covariance @ pick.T, df[place])
    # %% skewed
    totals = fit.wresid.groupby([group[y.index], unit[y.index]], observed=True).sum()
    both = totals.groupby(level=0, observed=True).agg(["skew", "count"]).loc[[level, control]]
    skew = skew_of_difference(both["skew"], both["count"]) if name in slot[skewed] else 0
    return from_means(pick @ fit.params, pick @ covariance @ pick.T, df[place], skew)
