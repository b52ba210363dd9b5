rows = slot[rows]
values = rows[slot[columns]].astype(float)
# %% respelt
labels = rows[slot[series]].astype(object).replace(slot[spellings])
# %% grouped
groups = slot[labels].groupby(slot[series], dropna=False, observed=True).ngroup()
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
# How finely each column is recorded: the least gap between two values, but at most its median.
steps = values.apply(lambda x: x.drop_duplicates().sort_values().diff().min()).fillna(1)
steps = steps.clip(upper=values.abs().median().replace(0, np.inf))
