# Grambsch and Therneau's score test, as R's `cox.zph`: does a coefficient drift as the curve falls?
fallen = 1 - curves[slot[everyone]]["share"].shift(fill_value=1)
when = fallen.loc[fit.time[fit.event]].to_numpy()[:, None]
when = when - when.mean()
drift = pd.Series((when * (fit.x[fit.event] - fit.means)).sum(axis=0), X.columns)
cross = fit.information(when)
variance = pd.DataFrame(
    fit.information(when**2) - cross @ fit.inverse @ cross, X.columns, X.columns
)

tested = slot[tested]
chi2 = [drift[c] @ np.linalg.pinv(variance.loc[c, c]) @ drift[c] for c in tested.values()]
drifts = pd.DataFrame({"chi2": chi2, "df": map(len, tested.values())}, list(tested))
drifts["p"] = stats.chi2.sf(drifts["chi2"], drifts["df"])
drifts
