fig, axes = plt.subplots(slot[down], slot[across], figsize=(9, slot[height]), sharey=True)
for (name, curve), ax in zip(effects.items(), fig.axes, strict=True):
    if name in amounts:
        ax.plot(curve.index, curve, "o-")
        ax.locator_params(axis="x", nbins=5)
    else:
        if len(curve) > 8:
            ax.set_title(f"the 4 lowest and 4 highest of {len(curve)}", fontsize=9)
            curve = curve.iloc[np.r_[:4, -4:0]]
        labels = curve.index.astype(str).str.replace(r"^(.{8}).{2,}(.{11})$", r"\1…\2", regex=True)
        ax.plot(curve.to_numpy(), "o")
        tilt = {"rotation": 25, "ha": "right"} if len("".join(labels)) > 24 else {}
        ax.set_xticks(range(len(curve)), labels, **tilt)
        ax.set_xlim(-0.5, len(curve) - 0.5)
    ax.set_xlabel(name)
fig.suptitle("How the prediction moves with each column", x=0.01, ha="left", fontsize=11)
fig.supylabel(slot[label], fontsize=10)
plt.show()
