from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.tree import DecisionTreeRegressor


def grouped(column, outcome, leaves):
    """Labels are their own groups; a small tree cuts anything else."""
    if column.dtype.kind in "biufM":
        inputs = column.rank().to_numpy("float32", na_value=np.nan)[:, None]
    # % if texts
    elif column.name in slot[texts]:
        inputs = HashingVectorizer(norm=None, n_features=2**14).transform(column.fillna(""))
    # % endif
    else:
        groups, labels = column.factorize(use_na_sentinel=False)
        return groups, len(labels)
    tree = DecisionTreeRegressor(max_leaf_nodes=leaves, min_samples_leaf=3, random_state=SEED)
    return tree.fit(inputs, outcome).apply(inputs), 2 * tree.get_n_leaves()


def explained(column, outcome, leaves=slot[leaves]):
    """The share of the outcome's variance that groups of one column explain, less luck."""
    groups, freedom = grouped(column, outcome, leaves)
    if len(outcome) < freedom + 3 or not np.ptp(outcome, axis=0).any():
        return 0.0
    sizes = np.bincount(groups).clip(1)
    within = sum(
        ((part - (np.bincount(groups, part) / sizes)[groups]) ** 2).sum() for part in outcome.T
    )
    return max(0.0, 1 - within / (len(outcome) - freedom) / outcome.var(axis=0, ddof=1).sum())
