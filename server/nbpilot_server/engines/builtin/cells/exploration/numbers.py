shapes = data[numbers].agg(["min", "median", "mean", "max", "std", "skew"]).T
shapes["zeros"] = data[numbers].eq(0).sum() / data[numbers].count()
shapes = shapes.sort_values("skew", key=abs, ascending=False, kind="stable").head(12)

# % if focus
shown = list(dict.fromkeys([*slot[focus], *shapes.index]))[: slot[panels]]
# % else
shown = shapes.index[: slot[panels]]
# % endif
fig, axes = plt.subplots(slot[grid[0]], slot[grid[1]], figsize=slot[size], squeeze=False)
for ax, name in zip(axes.flat, shown, strict=True):
    values = data[name].dropna()
    # % if trims
    values = values[values.between(*values.quantile([0.005, 0.995], "nearest"))]
    # % endif
    ax.hist(values, bins=min(values.nunique(), slot[bins]))
    ax.set(xlabel=f"{name:.32}", ylabel="rows")
    ax.locator_params(nbins=4)
fig.suptitle(slot[title])
plt.show()
shapes
