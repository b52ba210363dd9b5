@np.errstate(all="ignore")  # the ratio for a whole unit of a tiny amount may overflow
def hazard_ratios(beta, covariance, degrees=np.inf):
    error = pd.Series(np.sqrt(np.diag(covariance)), beta.index).where(lambda e: e > 1e-8)
    margin = stats.t.ppf(0.975, degrees) * error
    logs = pd.DataFrame({"hazard ratio": beta, "low": beta - margin, "high": beta + margin})
    logs = logs.where(error.notna(), axis=0).div(scale[beta.index], axis=0)
    p = 2 * stats.t.sf(beta.abs() / error, degrees)
    return np.exp(logs).assign(p=p, coefficient=logs["hazard ratio"], error=error / scale)


scale = X.std()
Z = (X - X.mean()) / scale
beta, covariance = slot[solver](Z)
# %% independent
ratios = hazard_ratios(beta, covariance)
# %% clustered
risks = RiskSets(Z, followed["event"])
risks.weigh(Z @ beta)
sandwich, degrees = robust(risks)
ratios = hazard_ratios(beta, np.where(covariance.isna(), np.nan, sandwich), degrees)
# %% adjusted
ratios["unadjusted"] = hazard_ratios(*slot[solver](Z[slot[columns]]))["hazard ratio"]
# %%
ratios
