def bands(column, most=8):
    """Equal-sized ranges of an amount or a date, else each of the values."""
    if column.dtype.kind in "iufM" and column.nunique() > most + 4:
        ranges = column.groupby(column.rank(pct=True).mul(most).apply(np.ceil))
        spell = "{:%Y-%m-%d}".format if column.dtype.kind == "M" else short
        low, high = (ranges.transform(end).dropna().map(spell) for end in ("min", "max"))
        names = low.where(low == high, low + " to " + high).reindex(column.index)
    else:
        names = column.astype("string").str.removesuffix(".0" if column.dtype.kind == "f" else "")
    names = names.fillna("(missing)")
    return names.astype(pd.CategoricalDtype(names[column.sort_values().index].unique()))
