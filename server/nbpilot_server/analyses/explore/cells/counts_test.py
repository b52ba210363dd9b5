from scipy import stats

observed = pd.crosstab(x, y)
statistic, p, free, expected = stats.chi2_contingency(observed, correction=False)
# %% sparse
# Some expected counts are too small for the chi-squared curve, so tables are simulated.
draws = stats.random_table(observed.sum(axis=1), observed.sum(), seed=SEED).rvs(4999)
by_chance = ((draws - expected) ** 2 / expected).sum(axis=(1, 2))
p = (1 + (by_chance >= statistic - 1e-9).sum()) / 5000
# %%
cramer = stats.contingency.association(observed)
test = pd.Series({"p": p, "Cramér's V": cramer})
# %% clustered
test["p"] = max(test["p"], stats.chi2.sf(statistic / slot[inflation], free))  # Rao and Scott
# %%
test.to_frame("value").T
