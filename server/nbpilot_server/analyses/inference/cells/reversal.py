def slope(pair):
    """Of y on x, both centred, with its standard error."""
    spread = (pair["x"] ** 2).sum()
    if spread < 1e-12:
        return np.nan, np.nan
    value = (pair["x"] * pair["y"]).sum() / spread
    return value, np.sqrt(((pair["y"] - value * pair["x"]) ** 2).mean() / spread)


pair = pd.DataFrame({"x": slot[x], "y": slot[y]}, dtype=float).dropna()
overall, error = slope(pair - pair.mean())
within = {
    name: slope(pair - pair.groupby(slot[rows][name], dropna=False).transform("mean"))[0]
    for name in slot[strata]
}
slopes = pd.DataFrame({"in all rows": overall, "error": error, "within its groups": within})
slopes
