from sklearn.model_selection import GroupShuffleSplit, train_test_split

# % if split.kind == "grouped"
GROUP = slot[split.column]
# % elif split.kind == "temporal"
TIME = slot[split.column]
# % endif
# % if has_test_file
held_out = data.index[data.index >= len(df)]
# % elif split.kind == "grouped"
splitter = GroupShuffleSplit(n_splits=1, test_size=0.2, random_state=SEED)
_, positions = next(splitter.split(data, groups=data[GROUP].factorize()[0]))
held_out = data.index[positions]
# % elif split.kind == "temporal"
# Rows with the same time share a rank, so they stay on one side.
held_out = data.index[data[TIME].rank(method="max", pct=True, na_option="top") > 0.8]
# % elif is_regression
_, held_out = train_test_split(data.index, test_size=0.2, random_state=SEED)
# % elif has_rare_classes
common = data[data.groupby(TARGET)[TARGET].transform("size") >= slot[rare_below]]
_, held_out = train_test_split(
    common.index, test_size=0.2, stratify=common[TARGET], random_state=SEED
)
# % else
_, held_out = train_test_split(data.index, test_size=0.2, stratify=data[TARGET], random_state=SEED)
# % endif
train, holdout = data.drop(index=held_out), data.loc[held_out]
parts = pd.DataFrame(
    {"rows": len(part), "target values": part[TARGET].nunique()} for part in (train, holdout)
).set_axis(["train", "holdout"])
parts
