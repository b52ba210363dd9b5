import statsmodels.api as sm


def fitted(y, terms, others):
    """Least squares, with `terms` first. None if these rows cannot tell their effects."""
    is_new = independent(pd.concat([others, terms], axis=1))
    if is_new.sum() >= len(y) or not is_new[others.shape[1] :].all():
        return None
    return sm.OLS(y, pd.concat([terms, others.loc[:, is_new[: others.shape[1]]]], axis=1)).fit()


fit = fitted(slot[columns])
unexplained = fit and fit.ssr / len(y) / y.var()
plain_errors = fit and fit.bse.head(treated.shape[1]).tolist()
