# %% levels
def commonest(rows, column):
    counts = rows[column].value_counts().sort_index().sort_values(ascending=False, kind="stable")
    return sorted(counts[counts > 0].head(slot[most]).index.tolist())


levels = slot[levels]
# %% screen


def settles(values, label):
    """Whether many rows share a value, or a gap, with which the label is always the same."""
    groups = label.groupby(values if values.nunique() <= 20 else values.isna(), dropna=False)
    rows, yes = groups.size(), groups.sum()
    found, expected = np.r_[yes, rows - yes], np.r_[rows * label.mean(), rows * (1 - label.mean())]
    return bool(((expected >= 12) & (found <= 0.02 * expected)).any())


# A column that was filled in or overwritten when the outcome came would do that.
seen = labels.loc[: slot[until]].rename(slot[label]).reset_index()
seen = seen.join(slot[entities], on=slot[key])
# %% dates
for name in slot[dates]:
    seen[name] = day(seen[name]) <= seen[slot[clock]]
# %% screen
settled = [name for name in slot[columns] if settles(seen[name].astype(object), seen[slot[label]])]
# %%
slot[shown]
