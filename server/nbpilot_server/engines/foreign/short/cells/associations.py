from itertools import combinations

from scipy.stats.contingency import association


def strength(a, b):
    """Spearman's correlation of two amounts, eta by groups, or Cramér's V of two categories."""
    both = sample[[a, b]].dropna()
    amounts = [name for name in both if both[name].dtype.kind in "ifM"]
    labels = [name for name in both if name not in amounts]
    if both.nunique().min() < 2 or any(both[name].nunique() > len(both) / 5 for name in labels):
        return np.nan
    ranks = both[amounts].rank()
    if len(amounts) == 2:
        return ranks[a].corr(ranks[b])
    if amounts:
        ranks = ranks[amounts[0]]
        return ranks.groupby(both[labels[0]]).transform("mean").std() / ranks.std()
    return association(pd.crosstab(both[a], both[b]))


sample = data.sample(min(len(data), 20_000), random_state=SEED)
# %% centred
pairs = [(a, b) for a in slot[centre] for b in data if a != b]
# %% all
searched = data.count().sort_values(ascending=False, kind="stable").index[:40]
pairs = list(combinations(searched, 2))
found += f"Pairs were sought among {len(searched)} of the {data.shape[1]} columns.\n"
# %%
links = pd.Series({f"{a} with {b}": strength(a, b) for a, b in pairs}, dtype=float).dropna()
links = links.sort_values(key=abs, ascending=False)
assert (links.abs() <= 1 + 1e-9).all()
if len(links):
    links.head(10)[::-1].plot.barh(title="The strongest associations")
    plt.show()
    found += "The strongest associations (1 is perfect), which need not be causes:\n"
    found += as_text(links, 10)
