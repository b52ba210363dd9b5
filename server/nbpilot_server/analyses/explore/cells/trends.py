# % if frequency
means = data.groupby(pd.Grouper(key=slot[clock], freq=slot[frequency]))[slot[names]].mean()
# % else
means = data.groupby(slot[clock])[slot[names]].mean()
# % endif
trends = means.apply(trend).T.dropna()
trends["adjusted p"] = (trends.pop("p") * len(trends)).clip(upper=1)
trends = trends.sort_values(["adjusted p", "fit"], ascending=[True, False]).head(8)

fig, axes = plt.subplots(slot[panels], figsize=slot[size], sharex=True, squeeze=False)
for ax, name in zip(axes.flat, [*trends.index, *means.columns.drop(trends.index)], strict=False):
    ax.plot(means[name].dropna(), marker=".")
    ax.set(title=f"{name:.60}", ylabel="mean")
ax.set_xlabel(slot[clock_label])
plt.show()
trends
