def span(dates):
    rows = day(dates).value_counts().sort_index()
    days = rows.index.to_series()
    pause = days.diff().dt.days.fillna(1)
    # A stray date far from the others, such as 1900-01-01 or 2099-12-31, does not count.
    stretch = (pause > 10 * pause.median() + 30).cumsum()
    size = stretch.map(stretch.value_counts())
    days = days[size >= min(5, size.max())]
    age = (days.max() - rows.index).days
    return {
        "first": f"{days.min():%Y-%m-%d}",
        "last": f"{days.max():%Y-%m-%d}",
        "usual pause": pause[days.index[-30:]].quantile(0.8),
        "longest pause": pause[days.index[-30:]].max(),
        "last 30 days": rows[age // 30 == 0].sum(),
        "90 days before": rows[(age >= 30) & (age < 120)].sum(),
    }


dated = slot[dated]
dated[slot[activity]] = pd.concat(map(day, dated.values()), ignore_index=True)
# %% window
dated[slot[target]] = slot[outcomes]
# %%
spans = pd.DataFrame({name: span(dates) for name, dates in dated.items()}).T
AS_OF = pd.Timestamp(slot[as_of])
at_risk_now = len(at_risk(tables, AS_OF))
spans
