def alike(values, unit):
    """How alike the rows of one unit are: near 0 by chance, and 1 if they are all the same."""
    apart = (values - values.groupby(unit, observed=True).transform("mean")).dropna()
    spare = len(apart) - unit.nunique()
    return 1 - (apart**2).sum() / spare / values.var() if spare and values.var() else np.nan


terms = slot[terms]
repeats = pd.DataFrame(
    {
        name: {
            "units": unit.nunique(),
            "rows per unit": unit.value_counts().mean(),
            "outcome alike": alike(slot[outcome], unit),
            "terms alike": pd.Series([alike(term, unit) for term in terms]).max(),
        }
        for name, unit in slot[suspects].items()
    }
).T
