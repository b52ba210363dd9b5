# Wald's test asks whether the groups differ at all.
own = Z.columns.isin(slot[columns])
inverse = np.linalg.pinv(np.asarray(slot[covariance])[own][:, own])
wald = {"chi2": beta[own] @ inverse @ beta[own], "df": own.sum()}
# %% many
wald["p"] = stats.chi2.sf(wald["chi2"], wald["df"])
# %% few
spare = max(degrees[own].min() - wald["df"] + 1, 1)  # Hotelling's T-squared, as units are few
wald["p"] = stats.f.sf(
    wald["chi2"] / wald["df"] * spare / (spare + wald["df"] - 1), wald["df"], spare
)
