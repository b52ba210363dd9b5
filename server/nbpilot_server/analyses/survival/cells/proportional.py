# Grambsch and Therneau's score test, as R's `cox.zph`: does a coefficient drift as the curve falls?
risks = RiskSets(Z, followed["event"])
risks.weigh(Z @ beta)
fallen = 1 - curves[slot[everyone]]["share"].shift(fill_value=1)
when = fallen.loc[risks.time[risks.event]].to_numpy()[:, None]
when = when - when.mean()
drift = pd.Series((when * risks.residuals).sum(axis=0), Z.columns)
cross, inverse = risks.information(when), np.linalg.pinv(risks.information(), 1e-15)
variance = pd.DataFrame(risks.information(when**2) - cross @ inverse @ cross, Z.columns, Z.columns)

tested = slot[tested]
chi2 = [drift[c] @ np.linalg.pinv(variance.loc[c, c]) @ drift[c] for c in tested.values()]
drifts = pd.DataFrame({"chi2": chi2, "df": map(len, tested.values())}, list(tested))
drifts["p"] = stats.chi2.sf(drifts["chi2"], drifts["df"])
