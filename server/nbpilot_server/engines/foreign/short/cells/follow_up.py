data = rows.dropna(subset=slot[used])
# %% timed
duration = data[slot[time]]
# %% dated
end = data[slot[end]].where(lambda end: end.dt.year < 2100)  # A far date stands for "not yet".
as_of = pd.Timestamp(slot[as_of] or pd.concat([end, data[slot[start]]]).max())
duration = (end.where(end <= as_of, as_of) - data[slot[start]]).dt.total_seconds() / 86_400
# %% coded
happened = data[slot[event]].isin(slot[values])
# %% ended
happened = data[slot[event]].notna()
# %% uncensored
happened = pd.Series(True, data.index)
# %% by_then
happened &= end <= as_of
# %%
data, happened, duration = (each[duration >= 0] for each in (data, happened, duration))
assert happened.any(), "No row had the event."
found = f"Of {len(rows):,} rows, {len(data):,} can be used, and {happened.sum():,} had the event.\n"
print(found)
