def day(dates):
    return dates.dt.tz_localize(None).dt.normalize()


def who_has(rows, key, date, until, days=np.inf):
    """Those with such a date up to the day `until`, or in so many days up to it."""
    age = (until - day(rows[date])).dt.days
    return rows.loc[(age >= 0) & (age < days), key].dropna().unique()


def at_risk(tables, as_of):
    who = pd.Index(slot[everyone], name=slot[key])
    slot[tests]
    return who.sort_values()


# %% window
def label_of(tables, as_of):
    """For each who is at risk on that day, what the next slot[days] days brought."""
    who, end = at_risk(tables, as_of), as_of + pd.Timedelta(days=slot[days])
    happened = who_has(slot[outcomes], slot[their_key], slot[target], end, days=slot[days])
    # %% happens
    return pd.Series(who.isin(happened), who, dtype=float)
    # %% does_not
    return pd.Series(~who.isin(happened), who, dtype=float)
