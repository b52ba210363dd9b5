figure, axis = plt.subplots()
# %% shares
later = curve.loc[1:]
for _, cells in over[over["period"] > 0].groupby("cohort"):
    axis.plot(cells["period"], cells["retention"], color="0.85", linewidth=0.7, zorder=0)
axis.fill_between(later.index, later["low"], later["high"], alpha=0.3, label="95% interval")
axis.plot(later["retention"], marker=".", label="all cohorts")
axis.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
top = min(1.4 * later["high"].max(), 1.02)  # a tiny cohort must not set the scale
axis.set(xlabel=slot[xlabel], ylabel="share active", ylim=(0, top))
figure.legend(loc="outside upper right", ncols=2)
# %% amounts
axis.plot(curve[slot[to_date]], marker=".")
axis.yaxis.set_major_formatter("{x:,.10g}")
axis.set(xlabel=slot[xlabel], ylabel=slot[ylabel])
# %%
axis.locator_params(axis="x", integer=True, min_n_ticks=1)
plt.show()
