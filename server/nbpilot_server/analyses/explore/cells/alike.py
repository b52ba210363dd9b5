def alike(values, units):
    """How alike the rows of one unit are: 0 if only by chance, and 1 if they are all the same."""
    places = values.dropna().pipe(lambda v: pd.Series(v.factorize(sort=True)[0], v.index))
    within = places.groupby(units).var().mean()
    return max(0, 1 - within / places.var()) if within < places.var() else 0


def mates(units):
    """How many other rows of its unit a row has, on average."""
    return units.map(units.value_counts()).mean() - 1


# %% question
# A test's statistic is this many times too large if the rows are taken as independent (Moulton).
inflation = pd.Series(
    {
        name: 1 + mates(units) * alike(slot[x], units) * alike(slot[y], units)
        for name, units in slot[frame].loc[slot[rows].index, slot[suspects]].items()
    }
).fillna(1)
# %% survey
units = slot[frame].loc[sample.index, slot[unit]]
others = mates(units)
likeness = pd.Series({name: alike(sample[name], units) * (name != slot[unit]) for name in sample})
