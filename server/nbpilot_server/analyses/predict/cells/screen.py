# % if left_out
inputs = train.columns.drop([TARGET, *slot[left_out]])
# % else
inputs = train.columns.drop(TARGET)
# % endif
constant = [name for name in inputs if train[name].nunique(dropna=False) < 2]
# % if is_grouped
sample = train.drop_duplicates([GROUP, TARGET])  # an entity's repeats are no new evidence
sample = sample.sample(min(len(sample), slot[rows]), random_state=SEED)
# % elif is_sampled
sample = train.sample(min(len(train), slot[rows]), random_state=SEED)
# % else
sample = train
# % endif
# % if is_regression
outcome = sample[[TARGET]].rank().to_numpy(float)  # ranks, so that outliers do not decide
# % else
outcome = pd.get_dummies(sample[TARGET]).to_numpy(float)
# % endif
# % if is_regression


def strengths(column):
    found, counts = (
        {"explains target": explained(column, outcome)},
        column.value_counts(dropna=False),
    )
    if column.dtype.kind in "iuf" and len(counts) > 2 and column.count() > 20:
        pair = pd.DataFrame(np.column_stack([column.astype(float), outcome]))
        found["rank correlation"] = pair.corr("spearman").iat[0, 1]
    if len(counts) <= 12 and len(column) - counts.max() >= 10:
        flags = np.eye(len(counts))[column.factorize(use_na_sentinel=False)[0]]
        found["set by target"] = explained(sample[TARGET], flags, groups=len(counts) + 1)
    return found


# % endif
varied = inputs.drop(constant)
# % if is_regression
measures = ["explains target", "rank correlation", "set by target"]
screen = pd.DataFrame([strengths(sample[name]) for name in varied], varied, measures)
# % else
screen = pd.DataFrame(
    {"explains target": {name: explained(sample[name], outcome) for name in varied}}
)
# % endif
screen = screen.sort_values("explains target", ascending=False, kind="stable")
notable = screen[screen.abs().max(axis=1) > 0.85].head(100)
# % if kept
strongest = screen["explains target"].head(slot[kept])
# % else
strongest = screen["explains target"]
# % endif
screen.head(8).round(3)
