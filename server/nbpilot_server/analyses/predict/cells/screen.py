inputs = train.columns.drop(slot[left_out])
constant = [name for name in inputs if train[name].nunique(dropna=False) < 2]
# %% grouped
sample = train.drop_duplicates([GROUP, TARGET])  # an entity's repeats are no new evidence
sample = sample.sample(min(len(sample), slot[rows]), random_state=SEED)
# %% sampled
sample = train.sample(min(len(train), slot[rows]), random_state=SEED)
# %% whole
sample = train
# %% regression
outcome = sample[[TARGET]].rank().to_numpy(float)  # ranks, so that outliers do not decide


def strengths(column):
    found = {"explains target": explained(column, outcome)}
    counts = column.value_counts(dropna=False)
    if column.dtype.kind in "iuf" and len(counts) > 2 and column.count() > 20:
        pair = pd.DataFrame(np.column_stack([column.astype(float), outcome]))
        found["rank correlation"] = pair.corr("spearman").iat[0, 1]
    if len(counts) <= 12 and len(column) - counts.max() >= 10:
        flags = np.eye(len(counts))[column.factorize(use_na_sentinel=False)[0]]
        found["set by target"] = explained(sample[TARGET], flags, groups=len(counts) + 1)
    return found


varied = inputs.drop(constant)
measures = ["explains target", "rank correlation", "set by target"]
screen = pd.DataFrame([strengths(sample[name]) for name in varied], varied, measures)
# %% classification
outcome = pd.get_dummies(sample[TARGET]).to_numpy(float)
varied = inputs.drop(constant)
screen = pd.DataFrame(
    {"explains target": {name: explained(sample[name], outcome) for name in varied}}
)
# %%
screen = screen.sort_values("explains target", ascending=False, kind="stable")
notable = screen[screen.abs().max(axis=1) > 0.85].head(100)
strongest = screen["explains target"]
# %% too_many
strongest = strongest.head(slot[most])
# %%
screen.head(8).round(3)
