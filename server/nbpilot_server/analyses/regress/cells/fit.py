import statsmodels.api as sm

fit = slot[fit]
fit_summary = {"rows": len(X), "coefficients": X.shape[1]}
# %% linear
fit_summary |= {"r_squared": fit.rsquared, "adjusted_r_squared": fit.rsquared_adj}
fit_summary |= {"residual_sd": fit.scale**0.5}
# %% glm
fit_summary |= {"events": int(y.sum()), "deviance": fit.deviance, "aic": fit.aic}
# %%
pd.DataFrame([fit_summary])
