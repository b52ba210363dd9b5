def quarters_or_labels(column):
    if column.dtype.kind in "iuf" and column.nunique() > 4:
        quarters = column.dropna().groupby(np.ceil(4 * column.rank(pct=True)))
        column = quarters.transform(lambda v: " to ".join(map(short, sorted({v.min(), v.max()}))))
    return column.astype("string").reindex(holdout.index).fillna("(missing)")


# %% regression
error = pd.Series(np.abs(y_holdout - predicted), index=holdout.index)
# %% classification
error = pd.Series(decide(predicted) != y_holdout, index=holdout.index, dtype=float)
# %%
by_band = {name: error.groupby(quarters_or_labels(holdout[name])) for name in slot[columns]}
segments = pd.concat({name: each.agg(["size", "mean", "sem"]) for name, each in by_band.items()})
segments = segments[segments["size"] >= slot[fewest]].nlargest(5, "mean")
stands_out = bool((segments["mean"] - segments["sem"] > error.mean()).head(1).any())
