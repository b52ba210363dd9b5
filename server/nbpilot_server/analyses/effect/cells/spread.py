from statsmodels.stats.diagnostic import het_breuschpagan

count = treated.shape[1]
both = pd.concat({"textbook": textbook(fit, count), "robust": robust(fit, count)})
# Unequal variances matter only where they go with a row's weight in the estimate.
weights = fit.model.exog @ np.asarray(fit.normalized_cov_params)[:, :count]
_, unequal, *_ = het_breuschpagan(fit.resid, np.column_stack([np.ones(len(y)), weights**2]))
neighbours = (weights[:, 0] * fit.resid).autocorr()
both
