def gap(x, y):
    means = y.groupby(x, observed=True).mean()
    return means.iloc[1] - means.iloc[0] if len(means) == 2 else np.nan


test["low"], test["high"], test["p"] = by_units(gap, x, y)
test.to_frame("value").T
