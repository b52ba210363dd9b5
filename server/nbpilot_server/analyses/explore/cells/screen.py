from itertools import combinations

# %% shortlist
# With this many numbers, only the pairs that one matrix ranks highest are measured in full.
matrix = sample[numbers].rank().corr(min_periods=slot[fewest_rows]).abs()
upper = matrix.where(np.triu(np.ones(matrix.shape, bool), 1)).stack().dropna()
candidates = list(upper.nlargest(slot[shortlist]).index)
comparisons = sample.shape[1] * (sample.shape[1] - 1) // 2
# %% categories
candidates += [*combinations(categories, 2), *((a, b) for a in categories for b in numbers)]
# %% focus
focus = slot[focus]
candidates = [(a, b) for a, b in combinations(sample.columns, 2) if a in focus or b in focus]
comparisons = len(candidates)
# %% all
candidates = list(combinations(sample.columns, 2))
comparisons = len(candidates)
# %%
pairs = pd.DataFrame(
    [(a, b, *association(sample[a], sample[b])) for a, b in candidates],
    columns=["a", "b", "strength", "rows", "p"],
).dropna()
pairs["adjusted p"] = (pairs.pop("p") * comparisons).clip(upper=1)  # Bonferroni
pairs = pairs.sort_values("strength", key=abs, ascending=False, kind="stable", ignore_index=True)
pairs.head(10)
