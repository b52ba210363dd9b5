def snapshot(tables, as_of):
    # %% dated
    """One row for each who is at risk on that day, with only what was known by its end."""
    as_of = pd.Timestamp(as_of)
    who = at_risk(tables, as_of)
    rows = pd.DataFrame({slot[clock]: as_of}, who)
    # %% undated
    """One row for each, with their rows in the other tables summed up."""
    who = pd.Index(slot[everyone], name=slot[key])
    slot[tests]
    rows = pd.DataFrame(index=who)
    # %% own
    own = slot[entities].reindex(who)
    # %% columns
    rows = rows.join(own[slot[columns]])
    # %% dates
    for column in slot[dates]:
        age = (as_of - day(own[column])).dt.days.astype(float)
        rows[f"days_since_{column}"] = age.where(age >= 0)
    # %%
    slot[histories]
    return rows.reset_index()


# %% window
SNAPSHOT_DATES = pd.to_datetime(slot[all_dates])
snapshots = pd.concat([snapshot(tables, date) for date in SNAPSHOT_DATES], ignore_index=True)
snapshots = snapshots.join(labels.rename(slot[label]), on=[slot[clock], slot[key]])
# %% once
snapshots = snapshot(tables, slot[as_of])
snapshots = snapshots.join(slot[target], on=slot[key])
# %%
described = pd.DataFrame({"missing": snapshots.isna().sum(), "distinct": snapshots.nunique()})
described = described.join(snapshots.select_dtypes("number").agg(["min", "max"]).T)
described["rows"] = len(snapshots)
snapshots.head()
