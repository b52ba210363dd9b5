from statsmodels.duration.hazard_regression import PHReg

fit = PHReg(duration, X - X.mean(), status=happened, ties="efron").fit()
estimates = pd.DataFrame(np.exp(fit.conf_int()), X.columns, ["low", "high"])
estimates.insert(0, "hazard ratio", np.exp(fit.params))
assert np.isfinite(estimates).all(axis=None), "A term has too few events for a hazard ratio."
found += "Cox regression, which takes each ratio to hold at all times, with 95% intervals:\n"
found += as_text(estimates.assign(p=fit.pvalues), 60) + "\n" + slot[caveat]
