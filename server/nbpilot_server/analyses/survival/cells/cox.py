from statsmodels.duration.hazard_regression import PHReg


def cox(Z):
    """The coefficients and their covariance, with Efron's rule for ties, as in R's `coxph`."""
    model = PHReg(followed["time"], Z, followed["event"], ties="efron")
    fit = model.fit(method="minimize", min_method="trust-exact", gtol=1e-6)
    return pd.Series(fit.params, Z.columns), pd.DataFrame(fit.cov_params(), Z.columns, Z.columns)
