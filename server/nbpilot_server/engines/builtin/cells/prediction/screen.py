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
outcome = sample[[TARGET]].rank().astype(float)  # ranks, so that outliers do not decide
# % else
outcome = pd.get_dummies(sample[TARGET], dtype=float)
# % endif


def strengths(column):
    found = {"explains target": explained(column, outcome)}
    # % if is_regression
    if pd.api.types.is_numeric_dtype(column) and column.nunique() > 2 and column.count() > 30:
        found["rank correlation"] = sample[[column.name, TARGET]].corr("spearman").iloc[0, 1]
    if 1 < column.nunique() <= 12 and len(column) - column.value_counts(dropna=False).max() >= 10:
        flags = pd.get_dummies(column.factorize()[0], dtype=float).set_axis(column.index)
        found["set by target"] = explained(sample[TARGET], flags, leaves=flags.shape[1] + 1)
    # % endif
    return found


varied = inputs.drop(constant)
screen = pd.DataFrame([strengths(sample[name]) for name in varied], varied, slot[measures])
screen = screen.sort_values("explains target", ascending=False, kind="stable")
notable = screen[screen.abs().max(axis=1) > 0.85].head(100)
strongest = screen["explains target"].head(slot[kept])
screen.head(8).round(3)
