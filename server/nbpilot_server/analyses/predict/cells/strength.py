from sklearn.feature_extraction.text import HashingVectorizer
from sklearn.tree import DecisionTreeRegressor


def between_groups(groups, outcome):
    """The share of the outcome's variance that lies between the groups, less luck."""
    groups, labels = pd.factorize(groups, use_na_sentinel=False)
    if len(outcome) < len(labels) + 5 or not np.ptp(outcome, axis=0).any():
        return 0.0
    means = np.column_stack([np.bincount(groups, part) / np.bincount(groups) for part in outcome.T])
    within = ((outcome - means[groups]) ** 2).sum() / (len(outcome) - len(labels))
    return max(0.0, 1 - within / outcome.var(axis=0, ddof=1).sum())


def explained(column, outcome, groups=slot[groups]):
    tree = DecisionTreeRegressor(max_leaf_nodes=groups, min_samples_leaf=3, random_state=SEED)
    # %% texts
    if column.name in slot[texts]:
        words = HashingVectorizer(norm=None, n_features=2**14).transform(column.fillna(""))
        return between_groups(tree.fit(words, outcome).apply(words), outcome)
    # %%
    if column.dtype.kind not in "iufM":
        return between_groups(column, outcome)
    ranks = column.rank(pct=True).to_numpy(float, na_value=-1)[:, None]
    # A tree finds the exact cut of a leak, but flatters a weak column; equal bands do not.
    by_tree = between_groups(tree.fit(ranks, outcome).apply(ranks), outcome)
    return by_tree if by_tree > 0.8 else between_groups(np.ceil(ranks[:, 0] * groups), outcome)
