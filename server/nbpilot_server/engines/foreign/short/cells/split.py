from sklearn.model_selection import (
    GroupKFold,
    GroupShuffleSplit,
    KFold,
    StratifiedKFold,
    TimeSeriesSplit,
    train_test_split,
)

TARGET = slot[target]
data = rows.dropna(subset=TARGET)
# %% distinct
data = data.drop_duplicates()
# %% repeats
if data.duplicated().any():
    print(f"{data.duplicated().sum():,} rows repeat another. They are kept.")
# %%
y = data[TARGET]
# %% binary
y = y.eq(slot[positive]).astype(int)
# %% random
train, holdout = train_test_split(data, test_size=0.2, random_state=SEED, stratify=slot[strata])
folds = list(slot[folds](5, shuffle=True, random_state=SEED).split(train, y[train.index]))
# %% grouped
key = data[slot[key]].map(str)
parts = next(GroupShuffleSplit(test_size=0.2, random_state=SEED).split(data, groups=key))
train, holdout = (data.iloc[part] for part in parts)
assert set(key[train.index]).isdisjoint(key[holdout.index])
folds = list(GroupKFold(5).split(train, groups=key[train.index]))
# %% temporal
key = data[slot[key]].dropna().sort_values(kind="stable")
is_late = key >= key.iloc[int(0.8 * len(key))]
train, holdout = data.loc[key.index[~is_late]], data.loc[key.index[is_late]]
folds = list(TimeSeriesSplit(5).split(train))
# %%
assert len(holdout) >= 5, "There are too few rows to test a model on."
assert train.index.intersection(holdout.index).empty
print(f"{len(train):,} rows to learn from, and {len(holdout):,} set aside.")
