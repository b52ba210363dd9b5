from scipy import stats

observed = pd.crosstab(x, y)
# %% sparse
# Some expected counts are too small for the chi-squared curve, so tables are simulated.
simulated = stats.MonteCarloMethod(n_resamples=4999, rng=np.random.default_rng(SEED))
result = stats.chi2_contingency(observed, correction=False, method=simulated)
# %% dense
result = stats.chi2_contingency(observed, correction=False)
# %%
cramer = stats.contingency.association(observed)
test = pd.Series({"p": result.pvalue, "Cramér's V": cramer})
# %% clustered
free = (observed.shape[0] - 1) * (observed.shape[1] - 1)
test["p"] = max(test["p"], stats.chi2.sf(result.statistic / slot[inflation], free))  # Rao and Scott
# %%
test.to_frame("value").T
