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


# %% regression
def strengths(column, target):
    found = {"explains target": explained(column, target.rank().to_numpy(float)[:, None])}
    counts = column.value_counts(dropna=False)
    if column.dtype.kind in "iuf" and len(counts) > 2 and column.count() > 20:
        found["rank correlation"] = pd.concat([column, target], axis=1).corr("spearman").iat[0, 1]
    if len(counts) <= 12 and len(column) - counts.max() >= 10:
        flags = np.eye(len(counts))[column.factorize(use_na_sentinel=False)[0]]
        found["set by target"] = explained(target, flags, groups=len(counts) + 1)
    return found


# %%
inputs = train.columns.drop(slot[left_out])
constant = [name for name in inputs if train[name].nunique(dropna=False) < 2]
# %% grouped
sample = train.drop_duplicates([GROUP, TARGET])  # an entity's repeats are no new evidence
sample = sample.sample(min(len(sample), slot[rows]), random_state=SEED)
# %% sampled
sample = train.sample(min(len(train), slot[rows]), random_state=SEED)
# %% regression
found = {name: strengths(slot[on][name], slot[on][TARGET]) for name in inputs.drop(constant)}
screen = pd.DataFrame(found, ["explains target", "rank correlation", "set by target"]).T
# %% classification
outcome = pd.get_dummies(slot[on][TARGET]).to_numpy(float)
found = {name: explained(slot[on][name], outcome) for name in inputs.drop(constant)}
screen = pd.DataFrame({"explains target": found})
# %%
screen = screen.sort_values("explains target", ascending=False, kind="stable")
notable = screen[screen.abs().max(axis=1) > 0.85].head(100)
# %% all_go_on
strongest = screen["explains target"]
# %% too_many
strongest = screen["explains target"].head(slot[most])
