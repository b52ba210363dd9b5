table = slot[source]
# %% respelt
table = table.astype(dict.fromkeys(slot[respelt], object)).replace(slot[spellings])
# %%
moments = slot[moments]
period = moments.dt.to_period(slot[frequency]).rename(slot[time])
# A first or last period is cut short if its rows stop further from its end than is usual.
edges = moments.groupby(period).agg(["min", "max", "size", "nunique"])
length = edges.index.end_time - edges.index.start_time
late = (edges["min"] - edges.index.start_time) / length
early = (edges.index.end_time - edges["max"]) / length
is_short = pd.Series(False, edges.index)
for end, idle in ((0, late), (-1, early)):
    is_thin = (
        edges["nunique"].max() == 1 and edges["size"].iloc[end] < 0.75 * edges["size"].median()
    )
    is_short.iloc[end] = is_thin or idle.iloc[end] > idle.iloc[1:-1].quantile(0.9) + 0.02

grouped = table.groupby(slot[keys], dropna=False, observed=True)
periods = pd.DataFrame(slot[measures]).reset_index()
periods = periods[periods[slot[time]].isin(edges.index[~is_short])]
counted = periods[slot[time]].astype("int64").groupby(slot[by], dropna=False, observed=True)
span = {
    "periods": int((~is_short).sum()),
    "cut short": [str(each.start_time) for each in edges.index[is_short]],
    "rows": periods[slot[size]].sum(),
    "undated": moments.isna().sum(),
    "with rows": len(periods),
    "with empty ones": (counted.max() - counted.min() + 1).sum(),
    "times in each": edges["nunique"].median(),
    "rows in each": periods[slot[size]].mean(),
}
