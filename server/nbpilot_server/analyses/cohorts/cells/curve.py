from scipy import stats


def pooled(cells):
    """Each member counts once, so large cohorts weigh more. The interval is Wilson's."""
    active, size = cells["active"].sum(), cells["size"].sum()
    low, high = stats.binomtest(active, size).proportion_ci(method="wilson")
    return {
        "cohorts": len(cells),
        "size": size,
        "retention": active / size,
        "low": low,
        "high": high,
    }


over = cohorts[cohorts["complete"]]
curve = pd.DataFrame(
    [{"period": period, **pooled(cells)} for period, cells in over.groupby("period")],
    columns=["period", "cohorts", "size", "retention", "low", "high"],
).set_index("period")
# %% valued
curve[slot[each]] = over.groupby("period")[slot[total]].sum() / curve["size"]
curve[slot[to_date]] = curve[slot[each]].cumsum()
# %%
milestones = curve[curve.index.isin(slot[milestones])]
