first, last = seen.index[slot[first]], seen.index[slot[last]]
# %% dated
calendar = pd.period_range(first, periods=2 * (last - first).n + slot[spare])
# %% strided
calendar = calendar[:: slot[stride]]
# %% numbered
calendar = pd.RangeIndex(first, 2 * last + slot[spare])
# %% weekdays
calendar = calendar[calendar.day_of_week.isin(slot[weekdays])]
# %% hours
calendar = calendar[calendar.hour.isin(slot[hours])]
# %%
times = slot[times]
elapsed, future = calendar[calendar <= last], calendar[calendar > last]
future = future[slot[ahead]]

used = rows[rows["period"].isin(elapsed)]
by_period = used.groupby(["period", "series"])["value"]
has_row = by_period.size().unstack().reindex(elapsed).notna()
recorded = by_period.slot[aggregation].unstack().reindex(elapsed)
absent = ~has_row & has_row.cummax() & has_row[::-1].cummax()
gappy = (recorded.loc[:, absent.any()] if absent.any(axis=None) else recorded).tail(200)
gaps = {
    "ahead": len(future),
    "periods": len(elapsed),
    "share": absent.sum().sum() / (absent | has_row).sum().sum(),
    "rows": by_period.size().median(),
    "smallest": (gappy.min() / gappy.mean()).fillna(1).median(),
    "has_zeros": recorded.le(0).any(axis=None),
    "repeats": used.duplicated(["series", "time"]).sum(),
    "current": recorded.iloc[-1].notna().mean(),
}
