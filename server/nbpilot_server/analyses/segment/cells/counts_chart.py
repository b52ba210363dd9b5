figure, axes = plt.subplots(ncols=2, figsize=(6.5, 3.2))
labels = {"stability": "stability (0 to 1)", "gap": "gap (standard errors)"}
for axis, (name, label) in zip(axes, labels.items(), strict=True):
    axis.plot(counts[name], marker="o", label="this data")
    axis.plot(counts[f"{name} with no groups"], ".--", color="0.6", label="with no groups")
    axis.plot(counts[f"{name} needed"], "_:", color="black", linewidth=1, label="needed")
    axis.set(xlabel="segments", ylabel=label, xticks=counts.index[:: slot[every]], ylim=(0, None))
figure.legend(*axes[0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
plt.show()
counts.round(2)
