rows = pd.DataFrame(slot[inputs])
activity = rows.dropna(subset=["entity", "time"])
activity = activity.assign(during=activity["time"].dt.to_period(slot[frequency]))
# %% by_first_row
first = activity.groupby("entity", observed=True)["during"].min()
# %% by_start
starts = rows.groupby("entity", observed=True)["start"]
first = starts.min().dropna().dt.to_period(slot[frequency])
# %%
dated = activity.join(first.rename("cohort"), on="entity")
activity = dated[dated["during"] >= dated["cohort"]]

moments = pd.Series(dated["time"].unique())
seen = {
    "rows": len(rows),
    "used": len(activity),
    "incomplete": len(rows) - len(dated),
    # %% by_start
    "no start": dated["cohort"].isna().sum(),
    "too early": (dated["during"] < dated["cohort"]).sum(),
    "several starts": starts.nunique().gt(1).sum(),
    "began before the data": (first < dated["during"].min()).sum(),
    # %% valued
    "no value": activity["value"].isna().sum(),
    # %%
    "members": len(first),
    # %% named
    "respelt": len(first) - first.index.astype(str).str.strip().str.lower().nunique(),
    # %%
    "most rows of one": dated["entity"].value_counts().max(),
    "cohorts": first.nunique(),
    "share of the first cohort": (first == first.min()).mean(),
    "from": moments.nsmallest(1).dt.strftime(slot[date]).max(),
    "to": moments.nlargest(1).dt.strftime(slot[date]).max(),
    "periods": dated["during"].astype("int64").max() - dated["during"].astype("int64").min() + 1,
    "periods with rows": dated["during"].nunique(),
    "all at the start of": [
        f for f in "hDWMQY" if moments.dt.to_period(f).dt.start_time.eq(moments).all()
    ],
}
