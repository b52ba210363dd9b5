def alone(own):
    """A term's slope with no other term beside it, in standard errors."""
    # %% plain
    single = sm.OLS(y, X[[slot[constant], *own]]).fit(method="qr")
    # %% exposure
    single = sm.WLS(y / np.exp(offset), X[[slot[constant], *own]], np.exp(offset)).fit(method="qr")
    # %%
    return single.params[own] / single.bse[own].clip(lower=1e-100)


signs = pd.DataFrame({"alone": pd.concat([alone(own) for own in slot[columns]])})
signs["with the others"] = estimates["value"] / estimates["error"]
