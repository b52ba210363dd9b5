# %% copies
copies = table.loc[rows.index].duplicated()
rows = rows[~copies]
# %% hours
# Where the offset changes, a clock skips or repeats an hour. So all times get the latest offset.
rows = rows.assign(time=slot[hours].loc[rows.index])
stamps = rows.dropna(subset="value")["time"].drop_duplicates().sort_values()
# %% dated
rows = rows.assign(period=rows["time"].dt.to_period(slot[frequency]))
# %% numbered
rows = rows.assign(period=((rows["time"] - stamps.min()) / spacing["step"]).round().astype(int))
# %%
seen = rows.dropna(subset="value").groupby("period")["time"].agg(["min", "max", "size"])
layout = {"periods": len(seen), "first_is_partial": False, "last_is_partial": False}
# %% copies
layout["copies"] = copies.sum()
# %% dated

# A period at either end is partial if more of it lies outside the data than in the others.
start, end = seen.index.start_time, (seen.index + 1).start_time
before, after = (seen["min"] - start) / (end - start), (end - seen["max"]) / (end - start)
layout |= {
    "first_is_partial": before.iloc[0] > before.iloc[1:].quantile(0.95) + 0.01,
    "last_is_partial": after.iloc[-1] > after.iloc[:-1].quantile(0.95) + 0.01,
    "stride": np.gcd.reduce(np.diff(seen.index.astype("int64"))),
    "weekdays": sorted(set(start[-500:].day_of_week)),  # those that have lately been open
    "hours": sorted(set(start[-500:].hour)),
    "days": sorted(set(stamps.dt.day)),
    "month_ends": stamps.dt.is_month_end.all(),
    "last": stamps.max().isoformat(),
}
# %% stacked
reported = rows.dropna(subset="value").groupby("time").size()
is_awaited = reported.iloc[-1] < 0.9 * reported.iloc[-4:-1].min()  # some series are yet to come
layout["last_is_partial"] |= is_awaited
