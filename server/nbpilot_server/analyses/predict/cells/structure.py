# %% keys
def describe_key(key):
    """A key that names an entity repeats, and other columns stay fixed within it."""
    repeated = data[data[key].duplicated(keep=False)]
    varied = repeated.loc[:, repeated.nunique() >= 10].drop(columns=key, errors="ignore")
    # %% looked_up
    varied = varied.drop(columns=slot[looked_up], errors="ignore")
    # %% keys
    within = varied.groupby(repeated[key], observed=True).nunique()
    return {
        "values": data[key].nunique(),
        "share of rows that repeat one": repeated[key].count() / len(data),
        "columns fixed within it": (within.max() == 1).sum(),
    }


keys = pd.DataFrame({key: describe_key(key) for key in slot[keys]}).T.convert_dtypes()
# %% clocks
clocks = data[slot[clocks]].nunique().to_frame("values")
clocks["in file order"] = [slot[rows][n].dropna().is_monotonic_increasing for n in clocks.index]
