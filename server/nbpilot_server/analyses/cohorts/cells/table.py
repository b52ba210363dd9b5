sizes = first.value_counts().sort_index().rename_axis("cohort").reset_index(name="size")
calendar = pd.DataFrame({"during": pd.period_range(first.min(), dated["during"].max())})
grid = sizes.merge(calendar, how="cross")
grid = grid[grid["during"] >= grid["cohort"]].reset_index(drop=True)

by_period = activity.groupby(["cohort", "during"])
grid = grid.join(by_period["entity"].nunique().rename("active"), on=["cohort", "during"])
# %% valued
grid = grid.join(by_period["value"].sum(), on=["cohort", "during"])
# %%

cohorts = pd.DataFrame(
    {
        "cohort": grid["cohort"].dt.start_time.dt.strftime(slot[date]),
        "period": grid.groupby("cohort").cumcount(),
        "active": grid["active"].fillna(0).astype(int),
        "size": grid["size"],
    }
)
cohorts["retention"] = cohorts["active"] / cohorts["size"]
# %% valued
cohorts[slot[total]] = grid["value"].fillna(0)
cohorts[slot[each]] = cohorts[slot[total]] / cohorts["size"]
cohorts[slot[to_date]] = cohorts.groupby("cohort")[slot[each]].cumsum()
# %% stamped
reach = dated["time"].max().to_period(slot[grain]).end_time  # the last date covers its slot[noun]
# %% moments
reach = dated["time"].max()
# %%
cohorts["complete"] = grid["during"].dt.end_time <= reach
# %% by_start
cohorts["complete"] &= grid["during"] >= dated["during"].min()  # not before the data begins
# %%
cohorts.head(8)
