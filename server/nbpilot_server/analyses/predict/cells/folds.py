# %% temporal
# Each period is checked by a model that has seen only the periods before it.
fold = ((train[TIME].rank(method="min", na_option="top") - 1) * slot[periods] // len(y)).to_numpy()
folds = [(np.flatnonzero(fold < k), np.flatnonzero(fold == k)) for k in np.unique(fold)[1:]]
# %% grouped
# Whole groups are dealt out at random.
groups, distinct = train[GROUP].factorize(use_na_sentinel=False)
fold = np.random.default_rng(SEED).permutation(len(distinct))[groups] % slot[count]
folds = [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in np.unique(fold)]
# %% random
# Dealing the rows out in the target's order gives every fold the same mix of it.
order = np.lexsort((np.random.default_rng(SEED).random(len(y)), y))
fold = order.argsort() % slot[count]
folds = [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(slot[count])]
# %%
checked = np.concatenate([check for _, check in folds])
y_checked = y[checked]
