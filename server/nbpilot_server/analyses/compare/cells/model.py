# %% rows
unit = pd.Series(values.index, values.index)  # each row is a unit of its own


# %%
def regression(y, control):
    """Of `y` on the groups that it has: the control's mean, and how far each other is from it."""
    X = pd.get_dummies(group[y.index].cat.remove_unused_categories(), dtype=float)
    X = X[[control, *X.columns.drop(control)]]
    X[control] = 1.0
    # %% baseline
    X = pd.concat([X, baseline[y.index] - baseline[y.index].mean()], axis=1, ignore_index=True)
    # %% plain
    model = sm.OLS(y, X)
    # %% weighted
    model = sm.WLS(y, X, trials[y.index])
    # %% few
    table, covariance = clustered(model.fit(), unit[y.index])
    return table["value"].to_numpy(), covariance, table["df"].to_numpy()
    # %% many
    fit = model.fit(cov_type="cluster", cov_kwds={"groups": unit[y.index].factorize()[0]})
    df = unit[y.index].groupby(group[y.index], observed=True).nunique().min() - 1
    return fit.params.to_numpy(), fit.cov_params().to_numpy(), np.full(X.shape[1], df)


# %%


def modelled(name, level, control):
    # %% two
    y = values[name][group.isin([level, control])].dropna()
    # %% baseline
    y = values[name].dropna()
    # %% ranked
    if name in slot[ordered]:  # mean ranks on this scale differ by "above, less below"
        y = 2 * y.rank() / len(y)
    # %%
    by_group = y.groupby(group[y.index], observed=True)
    if by_group.nunique().max() == 1:  # no spread to judge by
        return {"difference": by_group.mean()[level] - by_group.mean()[control]}
    coefficients, covariance, df = regression(y, control)
    place = 1 + list(by_group.mean().index.drop(control)).index(level)
    to_means = np.zeros((2, len(coefficients)))
    to_means[:, 0] = to_means[0, place] = 1
    return from_means(to_means @ coefficients, to_means @ covariance @ to_means.T, df[place])
