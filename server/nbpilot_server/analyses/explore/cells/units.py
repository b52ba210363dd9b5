from scipy import stats

units = slot[frame].loc[slot[rows].index, slot[unit]]
units = pd.Series(units.factorize(use_na_sentinel=False)[0], units.index)


def by_units(statistic, x, y):
    """Its interval and p-value from leaving out each unit in turn, or each of 50 lots of them."""
    lots = units % 50
    left_out = [statistic(x[lots != lot], y[lots != lot]) for lot in lots.unique()]
    value, error = statistic(x, y), np.nanstd(left_out) * (len(left_out) - 1) ** 0.5
    t = stats.t(len(left_out) - 1)
    return *(value + error * t.ppf([0.025, 0.975])), 2 * t.sf(abs(value) / max(error, 1e-100))
