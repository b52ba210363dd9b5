# %% dates
t = timeline["when"].dt
# %% numbers
t = timeline["when"]
# %%
phases = slot[phases]
dates = slot[dates]
bases = {}


def expectation(x):
    """The rows of one series and time share an expectation, which follows their median."""
    y = x.groupby(point).median().dropna()
    fits = np.full((2, len(timeline)), np.nan)
    for series, part in y.groupby(timeline["series"]):
        at = part.index.to_numpy(int)
        own = {name: phase.to_numpy()[at].astype(int) for name, phase in phases.items()}
        days = [date.to_numpy()[at].astype(int) for date in dates]
        fits[0, at], fits[1, at], bases[x.name, series] = follow(part.to_numpy(), own, days)
    return [point[x.index].map(pd.Series(fit)) for fit in fits]


def earliest(x):
    """Enough of the values to choose a scale by."""
    return x.loc[point[x.dropna().index].nsmallest(3000).index]


def by_level(centre, groups):
    """Splits each series into bands, since its noise often grows with its level."""
    bands = (centre.groupby(groups).transform("count") // 40).clip(1, 5)
    return groups * 6 + np.ceil(centre.groupby(groups).rank(pct=True) * bands)
