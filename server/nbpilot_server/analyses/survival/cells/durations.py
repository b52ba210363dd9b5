# %% numbers
time = slot[time].astype(float)
event = slot[event]
# %% dates
start, end = slot[start], slot[end]
# %% far_ends
end = end.where(end.dt.year < slot[far_year])  # such a date stands for "not yet"
# %% last_date
dates = pd.concat([slot[all_starts], slot[all_ends]], ignore_index=True)
as_of = dates[dates.dt.year < slot[far_year]].max()
# %% given_date
as_of = pd.Timestamp(slot[as_of])
# %% dates
has_ended = end <= as_of
time = (end.where(has_ended, as_of) - start) / pd.Timedelta(days=1)
event = slot[event]
# %% faults
faults = slot[faults]
fault = pd.Series(np.select(list(faults.values()), list(faults), ""), time.index)
set_aside = fault[fault != ""].value_counts().to_dict()
valid = slot[rows][fault == ""]
# %%
spans = pd.DataFrame({"time": time, "event": event})
