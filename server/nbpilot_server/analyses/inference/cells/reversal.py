def slope(pair):
    """Of y on x, both centred, with its standard error."""
    spread = (pair["x"] ** 2).sum()
    if spread < 1e-12:
        return np.nan, np.nan
    value = (pair["x"] * pair["y"]).sum() / spread
    return value, np.sqrt(((pair["y"] - value * pair["x"]) ** 2).mean() / spread)


pair = pd.DataFrame({"x": slot[x], "y": slot[y]}, dtype=float).dropna()
# %% plain
overall, error = slope(pair - pair.mean())
within = {
    name: slope(
        pair - pair.groupby(slot[rows][name], dropna=False, observed=True).transform("mean")
    )[0]
    for name in slot[strata]
}
# %% weighted
weights = slot[weights].astype(float)
pair = pair[weights[pair.index] > 0]
weights = weights[pair.index]


def centred(by):
    """Less its group's mean, and scaled so that a row counts as often as its weight says."""
    totals = pair.mul(weights, axis=0).groupby(by, dropna=False, observed=True).transform("sum")
    means = totals.div(weights.groupby(by, dropna=False, observed=True).transform("sum"), axis=0)
    return (pair - means).mul(np.sqrt(weights), axis=0)


overall, error = slope(centred(weights * 0))
error /= np.sqrt(weights.mean())
within = {name: slope(centred(slot[rows][name]))[0] for name in slot[strata]}
# %%
slopes = pd.DataFrame({"in all rows": overall, "error": error, "within its groups": within})
