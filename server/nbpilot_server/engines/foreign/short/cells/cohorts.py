data = rows.dropna(subset=slot[used])
who, period, interval = data[slot[entity]], slot[when].dt.to_period(slot[code]), slot[interval]
# %% first
cohort = period.groupby(who).transform("min").rename("cohort")
# %% stated
cohort = slot[start].dt.to_period(slot[code]).groupby(who).transform("min").rename("cohort")
# %%
age = (period.astype("int64") - cohort.astype("int64")).rename(f"{interval}s since")
sizes = who.groupby(cohort).nunique()
active = who[age >= 0].groupby([cohort, age]).nunique().unstack(fill_value=0)
active = active.reindex(index=sizes.index, columns=range(age.max() + 1), fill_value=0)
# A period that has not come yet is unknown, and not 0.
active = active.where(sizes.index.asi8[:, None] + active.columns.to_numpy() <= period.max().ordinal)
retention = active.div(sizes, axis=0)
assert sizes.sum() == who.nunique() and retention.max(axis=None) <= 1
curve = (active.sum() / active.notna().mul(sizes, axis=0).sum()).to_frame("share active")
curve.plot(title="Retention", marker=".", ylim=(0, 1.05))
plt.show()
# %% value
worth = data.loc[age >= 0, slot[value]].groupby([cohort, age]).sum().unstack().reindex_like(active)
worth = worth.fillna(0).cumsum(axis=1).where(active.notna())
curve["value of each, so far"] = worth.sum() / active.notna().mul(sizes, axis=0).sum()
# %%
print(retention.round(2).iloc[:, :13].to_string(na_rep=""))
found = (
    f"{who.nunique():,} are in {len(sizes)} cohorts. Of those that have been there so long:\n"
    f"{as_text(curve, 13)}\nThe last {interval}, {period.max()}, may not be over in the data."
)
