own = slot[columns]
wald = {"chi2": beta[own] @ np.linalg.pinv(covariance.loc[own, own]) @ beta[own], "df": len(own)}
wald["p"] = stats.chi2.sf(wald["chi2"], wald["df"])
pd.DataFrame(wald, [slot[group]])
