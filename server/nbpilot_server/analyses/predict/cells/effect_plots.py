fig, axes = plt.subplots(slot[grid[0]], slot[grid[1]], figsize=(9, slot[height]), sharey=True)
for (name, curve), ax in zip(effects.items(), fig.axes, strict=True):
    if name in amounts:
        ax.plot(curve.index, curve, "o-")
        ax.locator_params(axis="x", nbins=5)
    else:
        labels = curve.index.astype(str).str[:20]
        ax.plot(curve.to_numpy(), "o")
        tilt = {"rotation": 25, "ha": "right"} if len("".join(labels)) > 24 else {}
        ax.set_xticks(range(len(curve)), labels, **tilt)
        ax.set_xlim(-0.5, len(curve) - 0.5)
    ax.set_xlabel(name)
fig.suptitle("How the prediction moves with each column", x=0.01, ha="left", fontsize=11)
fig.supylabel(slot[label], fontsize=10)
plt.show()
