import statsmodels.api as sm

# %% large
# On a table this large, Newton's method needs a fifth of the memory that the default does.
family = slot[family]
mean = family.starting_mu(y)
working = family.link(mean) + family.link.deriv(mean) * (y - mean) - slot[offset]
start = sm.WLS(working, X, family.weights(mean)).fit(method="qr").params
# %% linear
fit = slot[fit]
# %% glm
with np.errstate(over="ignore"):  # a far-out row's fitted value is simply 0
    fit = slot[fit]
    deviance = fit.deviance
    # %% logistic
    aic = deviance + 2 * X.shape[1]
    # %% poisson
    aic = fit.aic
# %% large
fit.model.weights = family.weights(fit.mu)  # which only the default sets
# %%
fit_summary = {"rows": len(X), "coefficients": X.shape[1]}
# %% linear
fit_summary |= {"r_squared": fit.rsquared, "adjusted_r_squared": fit.rsquared_adj}
fit_summary |= {"residual_sd": fit.scale**0.5}
# %% glm
fit_summary |= {"events": int(y.sum()), "deviance": deviance, "aic": aic}
# %%
pd.DataFrame([fit_summary])
