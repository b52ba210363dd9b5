periods = slot[periods]
time = pd.Series(periods.get_indexer(data[slot[period]]), data.index)
is_treated = arms == 1
# %% suspects


def traits(unit):
    """How the rows of one value lie over the periods, and whether its treatment changes."""
    cells = is_treated.groupby([unit, time], observed=True).agg(["size", "mean"])
    changes = cells["mean"].groupby(level=0, observed=True).diff()
    return {
        "units": unit.nunique(),
        "periods each": len(cells) / max(unit.nunique(), 1),
        "rows a period": cells["size"].mean(),
        "mixed periods": cells["mean"].between(0, 1, inclusive="neither").sum(),
        "switches on": (changes > 0).sum(),
        "switches off": (changes < 0).sum(),
    }


panels = pd.DataFrame({name: traits(unit) for name, unit in slot[suspects].items()}).T
