def describe(y):
    # %% rows
    return y.groupby(group, observed=False).agg(slot[statistics])
    # %% trials
    by_group = y.groupby(group, observed=False)
    table = by_group.agg(["min", "max"]).assign(rows=by_group.count())
    table["count"] = trials.where(y.notna()).groupby(group, observed=False).sum()
    table["sum"] = (y * trials).round().groupby(group, observed=False).sum()
    table["mean"] = table["sum"] / table["count"]
    # How much more the rows' rates vary than independent attempts would make them.
    rate = table["mean"].to_numpy()[group.cat.codes]
    excess = (trials * (y - rate) ** 2 / (rate * (1 - rate))).sum()
    return table.assign(dispersion=excess / max(y.count() - len(groups), 1))


# %%


described = pd.concat({name: describe(y) for name, y in values.items()}, names=["outcome", "group"])
described
