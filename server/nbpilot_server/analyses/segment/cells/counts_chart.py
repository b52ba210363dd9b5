figure, axes = plt.subplots(ncols=2, figsize=(9, 2.8))
titles = {"stability": "Stability of the least stable segment", "gap": "Depth of the weakest gap"}
for axis, (name, title), least in zip(axes, titles.items(), (0.75, 3), strict=True):
    axis.plot(counts[name], marker="o", label="this data")
    axis.plot(counts[f"{name} with no groups"], marker=".", color="0.6", label="with no groups")
    axis.axhline(least, color="black", linestyle=":", linewidth=1, label="least needed")
    axis.set(title=title, xlabel="segments", xticks=counts.index[:: slot[every]], ylim=(0, None))
figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
plt.show()
