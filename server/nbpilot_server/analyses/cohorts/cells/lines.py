figure, axes = plt.subplots(ncols=slot[panels], squeeze=False)
axis, later = axes[0, 0], curve.loc[1:]
for _, cells in over[over["period"] > 0].groupby("cohort"):
    axis.plot(cells["period"], cells["retention"], color="0.85", linewidth=0.7, zorder=0)
axis.fill_between(later.index, later["low"], later["high"], alpha=0.25)
axis.plot(later["retention"], marker=".")
axis.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
axis.set(title="Share active, with 95% interval; cohorts in grey", ylim=(0, None))
# %% valued
axes[0, 1].plot(curve[slot[to_date]], marker=".")
axes[0, 1].set_title(slot[title])
# %%
for axis in axes[0]:
    axis.set_xlabel(slot[xlabel])
    axis.locator_params(axis="x", integer=True, min_n_ticks=1)
plt.show()
