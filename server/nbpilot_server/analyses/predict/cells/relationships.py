# % if is_regression
outcome, label = train[TARGET].astype(float), f"mean {TARGET}"
# % else
outcome, label = train[TARGET].eq(slot[shown_class]).astype(float), slot[label]
# % endif
shown = slot[columns]
fig, axes = plt.subplots(slot[grid[0]], slot[grid[1]], figsize=(9, slot[height]), sharex=True)
by_band = {}
for name, ax in zip(shown, fig.axes, strict=True):
    means = outcome.groupby(bands(train[name])).agg(["size", "mean", "sem"])
    by_band[name] = means = means if train[name].dtype.kind in "iufM" else means.sort_values("mean")
    ax.errorbar(means["mean"], means.index.astype(str), xerr=1.96 * means["sem"], fmt="o")
    ax.axvline(outcome.mean(), color="grey", linewidth=0.8)
    ax.set_title(name)
    ax.locator_params(axis="x", nbins=5)
fig.supxlabel(f"{label}, with 95% intervals; the grey line is all training rows", fontsize=10)
plt.show()
