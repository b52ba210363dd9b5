from scipy import stats

# %% apart
a, b = (values[slot[name]][group == each].dropna() for each in slot[both])
by_ranks = {
    "median": a.median(),
    "of the control": b.median(),
    "p": stats.mannwhitneyu(a, b).pvalue,
}
# %% paired
a, b = side_by_side(slot[name])[slot[both]].to_numpy().T
by_ranks = {"median change": np.median(a - b), "p": stats.wilcoxon(a - b, method="approx").pvalue}
