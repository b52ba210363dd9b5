from scipy import stats

observed = pd.crosstab(x, y)
# % if is_sparse
# Some expected counts are too small for the chi-squared curve, so tables are simulated.
simulated = stats.MonteCarloMethod(n_resamples=slot[tables], rng=np.random.default_rng(SEED))
result = stats.chi2_contingency(observed, correction=False, method=simulated)
# % else
result = stats.chi2_contingency(observed, correction=False)
# % endif
cramer = stats.contingency.association(observed)
slot[test] = pd.Series({"p": result.pvalue, "Cramér's V": cramer})
slot[test].to_frame("value").T
