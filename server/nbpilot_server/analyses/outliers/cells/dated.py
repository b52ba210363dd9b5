table = rows
when = slot[moments]
# %% whole
peers = pd.Series(0, rows.index)
# %% grouped
keys = rows[slot[series]].astype(object)
# %% respelt
keys = keys.replace(slot[spellings])
# %% grouped
peers = keys.groupby(slot[series], dropna=False).ngroup()
