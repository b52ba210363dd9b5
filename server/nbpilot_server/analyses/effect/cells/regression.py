def regression(y, terms, others):
    fit = fitted(y, terms, others)
    if fit is None:
        return intervals(pd.Series(np.nan, terms.columns), np.nan, np.nan)
    return slot[errors](fit, terms.shape[1])


found = {slot[method]: slot[errors](fit, treated.shape[1])}
# %% raw
found["raw"] = regression(slot[raw])
# %%
pd.concat(found)
