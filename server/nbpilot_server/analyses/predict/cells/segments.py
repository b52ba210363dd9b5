# %% regression
error = pd.Series(np.abs(y_holdout - predicted), index=holdout.index)
# %% classification
error = pd.Series(decide(predicted) != y_holdout, index=holdout.index, dtype=float)
# %%
columns = slot[columns]
by_column = {name: error.groupby(bands(holdout[name], 4), observed=True) for name in columns}
segments = pd.concat({name: each.agg(["size", "mean", "sem"]) for name, each in by_column.items()})
segments = segments[segments["size"] >= slot[fewest]]
segments = segments.sort_values("mean", ascending=False, kind="stable").rename_axis([None, None])
stands_out = bool((segments["mean"] - segments["sem"] > error.mean()).head(1).any())
segments.head(6).set_axis(["rows", slot[label], "standard error"], axis=1)
