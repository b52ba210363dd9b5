scale = X.std()
Z = (X - X.mean()) / scale
widest = (10 / (Z.max() - Z.min())).where(X.nunique() == 2, np.inf)


@np.errstate(all="ignore")  # the ratio for a whole unit of a tiny amount may overflow
def hazard_ratios(beta, covariance, degrees=np.inf):
    """In the units of `X`. One on its way to zero or infinity has a vast error, and stays blank."""
    error = pd.Series(np.sqrt(np.diag(covariance)), beta.index)
    error = error.where(error.between(1e-8, widest[beta.index]))
    margin, p = stats.t.ppf(0.975, degrees) * error, 2 * stats.t.sf(beta.abs() / error, degrees)
    logs = pd.DataFrame({"hazard ratio": beta, "low": beta - margin, "high": beta + margin})
    logs = logs.where(error.notna(), axis=0).div(scale[beta.index], axis=0)
    return np.exp(logs).assign(p=p, coefficient=logs["hazard ratio"], error=error / scale)


beta, covariance = slot[solver](Z)
ratios = hazard_ratios(beta, covariance)
# %% clustered
risks = RiskSets(Z, followed["event"])
risks.weigh(Z @ beta)
sandwich, degrees = robust(risks)
ratios = hazard_ratios(beta, sandwich, degrees).where(ratios.notna())
# %% adjusted
ratios["unadjusted"] = hazard_ratios(*slot[solver](Z[slot[columns]]))["hazard ratio"]
# %%
ratios
