def span(dates):
    days = day(dates).dropna().drop_duplicates().sort_values(ignore_index=True)
    pause = days.diff().dt.days.fillna(1)
    # A stray date far from the others, such as 1900-01-01 or 2099-12-31, does not count.
    stretch = (pause > 10 * pause.median() + 30).cumsum()
    size = stretch.map(stretch.value_counts())
    days = days[size >= min(5, size.max())]
    pause = days.diff().dt.days.fillna(1).tail(30)
    ends = {"first": f"{days.min():%Y-%m-%d}", "last": f"{days.max():%Y-%m-%d}"}
    return ends | {"usual pause": int(pause.quantile(0.8)), "longest pause": int(pause.max())}


dated = slot[dated]
dated[slot[activity]] = pd.concat(map(day, dated.values()), ignore_index=True)
# %% window
dated[slot[target]] = slot[outcomes]
# %%
spans = pd.DataFrame({name: span(dates) for name, dates in dated.items()}).T
last_day = pd.Timestamp(spans.loc[slot[activity], "last"])
# %% window
lag = (day(dated[slot[target]]) - last_day).dt.days
outcomes_near_end = int(lag.between(-179, 0).sum()), int(lag.between(1, 3660).sum())
# %%
AS_OF = slot[as_of]
del dated
at_risk_now = len(at_risk(tables, AS_OF))
spans
