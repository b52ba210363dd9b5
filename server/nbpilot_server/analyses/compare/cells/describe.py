# %% plain
by_group = values.groupby(group, observed=False)
statistics = slot[statistics]
described = pd.concat({name: by_group[name].agg(statistics) for name in values})


# %% detailed
def describe(y):
    by_group = y.groupby(group, observed=False)
    # %% rows
    table = by_group.agg(slot[statistics])
    # %% changes
    change = y - y.where(group == groups[0]).groupby(unit, observed=True).transform("first")
    changes = change.groupby(group, observed=False)
    table["skew of changes"] = changes.skew().where(changes.nunique() > 1)
    # %% trials
    table = by_group.agg(["min", "max"]).assign(rows=by_group.count())
    table["count"] = trials.where(y.notna()).groupby(group, observed=False).sum()
    table["sum"] = (y * trials).round().groupby(group, observed=False).sum()
    table["mean"] = table["sum"] / table["count"]
    # How much more the rows' rates vary than independent attempts would make them.
    rate = table["mean"].to_numpy()[group.cat.codes]
    excess = (trials * (y - rate) ** 2 / (rate * (1 - rate))).sum()
    table["dispersion"] = excess / max(y.count() - len(groups), 1)
    # %% baseline
    before = baseline.where(y.notna()).groupby(group, observed=False)
    table["baseline mean"], table["baseline range"] = before.mean(), before.max() - before.min()
    # %% detailed
    return table


described = pd.concat({name: describe(y) for name, y in values.items()})
# %% skew
described["skew"] = described["skew"].where(described["min"] < described["max"])
# %%
described.index.names = ["outcome", "group"]
described
