# %% members
members = pd.Series(slot[members].factorize()[0], data.index)
# %% gaps
members = members.mask(members < 0, -1 - np.arange(len(members)))  # no unit, so one of its own
# %% marks
group = is_treated
after = slot[after]
# %% switches
starts = time.where(is_treated).groupby(members).transform("min")
group = starts.notna()
after = time >= starts[starts > time.groupby(members).transform("min")].min()
# %%
timing = {
    "start": periods.astype(str)[time[after].min()] if after.any() else None,
    "periods before": time[~after].nunique(),
    "periods after": time[after].nunique(),
    "corners": len(y.groupby([group, after])),
    # %% marks
    "treated at first": is_treated[time == 0].sum(),
    "expected at first": is_treated.mean() * (time == 0).sum(),
    # %% switches
    "staggered": (is_treated != (group & after)).any(),
    # %% asked
    "as asked": after.equals(slot[after]),
    # %% members
    "followed": after.groupby(members).transform("nunique").eq(2).groupby(group).mean().min(),
    # %% units
    "units": units.groupby(group).nunique().tolist(),
    # %%
}
means = y.groupby([group, after]).mean().unstack()
means = means.rename(index={False: "untreated", True: "treated"}).rename_axis(None)
means = means.rename(columns={False: "before", True: "after"}).rename_axis(columns="mean outcome")
means
