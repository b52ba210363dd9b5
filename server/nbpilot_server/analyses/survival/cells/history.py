# In a history, a unit's rows follow one another in time, and only the last can have the event.
rows = slot[rows]
ordered = spans.loc[rows.index].assign(unit=rows[slot[unit]]).dropna().sort_values("time")
is_earlier = ordered.duplicated("unit", keep="last")
history = {
    "events in a last row": (ordered["event"] & ordered.duplicated("unit") & ~is_earlier).sum(),
    "events in an earlier row": (ordered["event"] & is_earlier).sum(),
    "earlier rows": is_earlier.sum(),
    "rows at the same time": ordered.duplicated(["unit", "time"]).sum(),
}
# %% terms
changing = [
    name
    for name in slot[terms]
    if rows[name].groupby(ordered["unit"], observed=True).nunique().max() > 1
]
