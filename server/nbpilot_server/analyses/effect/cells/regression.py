import statsmodels.api as sm


def regression(y, terms, others):
    """The coefficients of `terms`, or gaps if these rows cannot tell them."""
    is_new = independent(pd.concat([others, terms], axis=1))
    if is_new.sum() >= len(y) or not is_new[others.shape[1] :].all():
        return intervals(pd.Series(np.nan, terms.columns), np.nan, np.nan)
    columns = pd.concat([terms, others.loc[:, is_new[: others.shape[1]]]], axis=1)
    return slot[errors](sm.OLS(y, columns).fit(), terms.shape[1])
