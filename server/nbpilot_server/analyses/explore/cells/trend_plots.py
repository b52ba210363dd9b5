fig, axes = plt.subplots(slot[panels], figsize=slot[size], sharex=True, squeeze=False)
for ax, name in zip(axes.flat, slot[names], strict=True):
    line = means[name].dropna()
    ax.plot(slot[plotted], marker=".")
    ax.set(title=slot[label], ylabel="mean")
ax.set_xlabel(slot[clock])
ax.tick_params(axis="x", labelrotation=30)
plt.show()
trends
