from sklearn.model_selection import GroupShuffleSplit, train_test_split

# %% grouped
GROUP = slot[column]
# %% temporal
TIME = slot[column]
# %% test_file
held_out = data.index[data.index >= len(slot[selected])]
# %% by_group
splitter = GroupShuffleSplit(n_splits=1, test_size=0.2, random_state=SEED)
_, positions = next(splitter.split(data, groups=data[GROUP].factorize()[0]))
held_out = data.index[positions]
# %% by_time
# Rows with the same time share a rank, so they stay on one side.
held_out = data.index[data[TIME].rank(method="max", pct=True, na_option="top") > 0.8]
# %% by_last_date
held_out = data.index[data[TIME] == data[TIME].max()]
# %% by_chance
_, held_out = train_test_split(data.index, test_size=0.2, random_state=SEED)
# %% by_common_class
common = data[data.groupby(TARGET, observed=True)[TARGET].transform("size") >= slot[rare_below]]
_, held_out = train_test_split(
    common.index, test_size=0.2, stratify=common[TARGET], random_state=SEED
)
# %% by_class
_, held_out = train_test_split(data.index, test_size=0.2, stratify=data[TARGET], random_state=SEED)
# %%
side = np.where(data.index.isin(held_out), "holdout", "train")
parts = data[TARGET].groupby(side).agg([("rows", "size"), ("target values", "nunique")])
# %% dated
periods = data[TIME].drop(index=held_out).nunique()
# %%
train, holdout = data.drop(index=held_out), data.loc[held_out]
