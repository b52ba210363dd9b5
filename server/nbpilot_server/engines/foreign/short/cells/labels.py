from scipy import stats

outcome, group = slot[outcome], slot[group]
data = rows.dropna(subset=[outcome, group])
counts = pd.crosstab(data[group], data[outcome])
assert min(counts.shape) > 1, "There must be two groups, and two answers."
# %% ordered
order = slot[order]
counts, ranks = counts.reindex(columns=order, fill_value=0), data[outcome].map(order.index)
test, p = "Kruskal-Wallis", stats.kruskal(*(part for _, part in ranks.groupby(data[group]))).pvalue
# %% unordered
result = stats.chi2_contingency(counts)
test, p = "chi-squared" + ", on few rows" * bool(result.expected_freq.min() < 5), result.pvalue
# %%
shares = counts.div(counts.sum(axis=1), axis=0)
shares.plot.bar(stacked=True, title=f"Shares of {outcome}")
plt.show()
verdict = "differs" if p < 0.05 else "does not clearly differ"
found = f"{outcome} {verdict} by {group} ({test}, p = {p:.3g}). The shares:\n{as_text(shares)}\n"
found += slot[caveat]
