means = data[slot[names]].astype(float).groupby(slot[period]).mean()
slopes = means.apply(trend).T.dropna()
slopes["adjusted p"] = (slopes.pop("p") * len(slopes)).clip(upper=1)
trends = slopes.sort_values(["adjusted p", "fit"], ascending=[True, False]).head(8)

fig, axes = plt.subplots(slot[panels], figsize=slot[size], sharex=True, squeeze=False)
for ax, name in zip(axes.flat, [*trends.index, *means.columns.drop(trends.index)], strict=False):
    ax.plot(slot[plotted], marker=".")
    ax.set(title=f"{name:.60}", ylabel="mean")
ax.set_xlabel(slot[clock])
plt.show()
trends
