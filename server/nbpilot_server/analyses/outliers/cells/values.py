rows = slot[rows]
values = rows[slot[columns]].astype(float)
# %% grouped
groups = rows.groupby(slot[series], dropna=False, observed=True).ngroup()
# %% whole
groups = pd.Series(0, rows.index)
# %% read
table = rows
when = slot[moments]
# %% periods
when = rows[slot[time]]
# %% dated
values = values.where(when.notna(), axis=0)
# %%
finite = values.where(np.isfinite(values))
steps = finite.apply(lambda x: x.drop_duplicates().sort_values().diff().min()).fillna(1)
finite.describe().T.head(30)
