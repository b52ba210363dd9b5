history = recorded.dropna(axis=1, how="all")
# %% zeros
history = history.mask(~has_row & has_row.cummax(), 0)  # from each series' first row on
# %% all_zeros
history = history.mask(history.isna() & has_row.cummax(), 0)
# %% staggered
behind = history.isna()[::-1].cummin().sum()
history = history.apply(lambda column: column.shift(behind[column.name]))  # all end on one row
# %% current
history = history.loc[:, history.tail(slot[lately]).notna().any()]  # the others have ended
# %%
unknown = history.isna() & history.notna().cummax()
shape = {
    "periods": len(history),
    "series": history.shape[1],
    "values": history.count().sum(),
    "longest": history.count().max(),
    "zeros": history.eq(0).sum().sum(),
    "filled": history.count().sum() - recorded[history.columns].count().sum(),
    "unknown": unknown.sum().sum(),
    "late": unknown.iloc[-1].sum(),
    "short": history.count().lt(4).sum(),
    "constant": history.nunique().eq(1).sum(),
    "has_negatives": history.lt(0).any(axis=None),
    "rows": used.loc[used["series"].isin(history.columns), "value"].count(),
    "blank": used["value"].isna().sum(),
    "partial": rows.loc[~rows["period"].between(first, last), "value"].count(),
    "closed": rows.loc[rows["period"].between(first, last), "value"].count()
    - used["value"].count(),
}
# %% series
names = keys.astype(object).astype("string").fillna("(missing)").agg(" / ".join, axis=1)
ended = names.drop(history.columns)
shape["ended"] = len(ended)
# %% season

# No calendar tells the season, so take the first lag at which changes clearly repeat.
changes = history.iloc[-1500:, :200].diff()
changes = (changes - changes.mean()) / changes.std()
lags = range(1, min(len(history) // 3, 400) + 2)
echo = pd.Series({lag: (changes * changes.shift(lag)).mean().mean() for lag in lags})
peaks = echo[(echo > echo.shift(1)) & (echo > echo.shift(-1)) & (echo > 4.5 / len(changes) ** 0.5)]
shape["season"] = min(peaks.index[peaks > max(0.2, 0.85 * peaks.max())], default=0)
# %% known

inputs = pd.get_dummies(table.loc[rows.index, slot[known]], dtype=float).astype(float)
inputs = inputs.where(np.isfinite(inputs)).groupby([rows["period"], rows["series"]]).mean()
grid = pd.MultiIndex.from_product([elapsed.append(future), history.columns])
known = inputs.reindex(grid).to_numpy().reshape(-1, history.shape[1], inputs.shape[1])
shape["not_given"] = np.isnan(known[len(history) :]).any(axis=2).sum()
# %% series
history.tail().iloc[:, :8].rename(columns=names)
# %% single
history.tail().set_axis([slot[name]], axis=1)
