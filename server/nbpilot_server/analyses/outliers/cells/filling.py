# %% filled
# Between a series' first and last rows, a period with no rows adds up to nothing.
whole_series = [
    part.set_index(slot[time])
    .reindex(pd.period_range(part[slot[time]].min(), part[slot[time]].max(), name=slot[time]))
    .assign(**dict(zip(slot[series], labels, strict=False)))
    .reset_index()
    for labels, part in slot[parts]
]
periods = pd.concat(whole_series)[periods.columns]
periods.loc[periods[slot[size]].isna().to_numpy(), slot[sums]] = 0
# %%
periods = periods.astype({slot[size]: int}).reset_index(drop=True)
periods[slot[time]] = periods[slot[time]].dt.start_time
periods.head()
