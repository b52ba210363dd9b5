from scipy import stats

# %% statsmodels
from statsmodels.stats.oneway import anova_oneway

# %% written_out

slot[anova]


# %% welch
y = values[slot[name]].dropna()
test = anova_oneway(y.to_numpy(), group[y.index].cat.codes.to_numpy(), use_var="unequal")
omnibus = {
    "statistic": test.statistic,
    "df": test.df_num,
    "df within": test.df_denom,
    "p": test.pvalue,
}
# %% kruskal
test = stats.kruskal(*(values[slot[name]][group == each].dropna() for each in groups))
omnibus = {"statistic": test.statistic, "df": len(groups) - 1, "p": test.pvalue}
# %% friedman
test = stats.friedmanchisquare(*side_by_side(slot[name]).to_numpy().T)
omnibus = {"statistic": test.statistic, "df": len(groups) - 1, "p": test.pvalue}
# %% repeated
wide = side_by_side(slot[name])
changes = wide.sub(wide.mean(axis=1), axis=0)
covariance = changes.cov().to_numpy()
F = len(wide) * (changes.mean() ** 2).sum() / np.trace(covariance)
free = np.trace(covariance) ** 2 / (covariance**2).sum()  # Greenhouse and Geisser's
omnibus = {"statistic": F, "df": free, "df within": free * (len(wide) - 1)}
omnibus["p"] = stats.f.sf(*omnibus.values())
# %% wald
fit, covariance, free = regression(values[slot[name]].dropna(), groups[0])
shifts, count = slice(1, len(groups)), len(groups) - 1
apart = fit.params.to_numpy()[shifts]
wald = apart @ np.linalg.pinv(covariance[shifts, shifts]) @ apart
omnibus = {"statistic": wald / count, "df": count, "df within": free[shifts].min()}
omnibus["p"] = stats.f.sf(*omnibus.values())
# %% successes
totals = described.loc[slot[name]]
table = pd.DataFrame({"yes": totals["sum"], "no": totals["count"] - totals["sum"]})
# %% labels
table = described["sum"].unstack("outcome")
# %% chi_squared
table = table.to_numpy().round().astype(int)
test = stats.chi2_contingency(table, correction=False)
omnibus = {"statistic": test.statistic, "df": test.dof, "p": test.pvalue}
omnibus["Cramér's V"] = stats.contingency.association(table, correction=False)
# %% simulated
# Some cells expect fewer than 5 cases, so p comes from random tables with the same totals.
draws = stats.random_table(table.sum(axis=1), table.sum(axis=0), seed=SEED).rvs(9999)
by_chance = ((draws - test.expected_freq) ** 2 / test.expected_freq).sum(axis=(1, 2))
omnibus["p"] = (1 + (by_chance >= test.statistic - 1e-9).sum()) / 10_000
# %% holm
own = slot[own]
omnibus = {"p": min(1, own.min() * len(own))}
# %%
pd.DataFrame([omnibus])
