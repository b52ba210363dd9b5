# %% ratio
figures[slot[name]] = figures[slot[of]] / figures[slot[divisor]].replace(0, np.nan)
# %% share
figures[slot[name]] = figures[slot[of]] / (figures[slot[of]].sum() or np.nan)
# %% share_within
outer = figures.groupby(slot[within], dropna=False, observed=True)
whole_group = outer[slot[of]].transform("sum")
figures[slot[name]] = figures[slot[of]] / whole_group.replace(0, np.nan)
# %% before
# The earlier figure is found by its period, since the row above may be from further back.
earlier = figures.dropna(subset=slot[time]).copy()
earlier[slot[time]] += slot[lag]
before = figures[slot[keys]].merge(earlier, how="left")[slot[of]]
# %% change
figures[slot[name]] = figures[slot[of]] - before
# %% growth
figures[slot[name]] = (figures[slot[of]] - before) / before.where(before > 0)
# %% cumulative
dated = figures.dropna(subset=slot[time])
figures[slot[name]] = slot[series][slot[of]].cumsum()
