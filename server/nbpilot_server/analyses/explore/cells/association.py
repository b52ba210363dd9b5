from scipy import stats

# %% sample
sample = data[slot[columns]].sample(slot[rows], random_state=SEED)
# %% whole
sample = data[slot[columns]].copy()
# %% categories
for name in categories:  # a value with hardly any rows would match others by coincidence
    is_common = sample[name].map(sample[name].value_counts()) >= slot[fewest]
    sample[name] = sample[name].where(is_common).astype("category")
# %% clustered


def allowed(statistic, free, x, y):
    """Rows of one unit are alike, which makes a statistic this much too large (Moulton)."""
    return stats.chi2.sf(statistic / (1 + others * likeness[x.name] * likeness[y.name]), free)


# %%


def association(x, y):
    """Strength, rows and p-value. A category comes first; only two numbers have a sign."""
    both = x.notna() & y.notna()
    x, y, n = x[both], y[both], both.sum()
    if n < slot[fewest_rows] or x.nunique() < 2 or y.nunique() < 2:
        return np.nan, n, np.nan
    # %% numbers
    if x.dtype != "category":
        rho, p = stats.spearmanr(x, y)
        # %% numbers_by_units
        p = max(p, allowed(rho**2 * (n - 1), 1, x, y))
        # %% numbers
        return rho, n, p
    # %% categories
    if y.dtype == "category":
        table = stats.contingency.crosstab(x.cat.codes, y.cat.codes).count
        statistic, p, free, _ = stats.chi2_contingency(table, correction=False)
        # %% categories_by_units
        p = allowed(statistic, free, x, y)
        # %% categories
        return np.sqrt(max(0, statistic - free) / (n * (min(table.shape) - 1))), n, p
    # %%
    statistic, p = stats.kruskal(*(part.to_numpy() for _, part in y.groupby(x, observed=True)))
    # %% clustered
    p = allowed(statistic, x.nunique() - 1, x, y)
    # %%
    return np.sqrt(max(0, statistic - x.nunique() + 1) / (n - x.nunique())), n, p
