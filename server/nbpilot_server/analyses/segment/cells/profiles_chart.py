labels = slot[labels]
figure, axes = plt.subplots(*slot[grid], figsize=(6.5, slot[height]), squeeze=False)
within = segment[sample.index]
for axis, (name, label) in zip(axes.flat, labels.items(), strict=False):
    # %% numbers
    if name in NUMBERS:
        parts = [sample[name][within == number].dropna() for number in sizes.index]
        axis.boxplot(parts, whis=(5, 95), showfliers=False, widths=0.5)
        axis.set_xticklabels(sizes.index)
        if name in skewed:
            axis.set_yscale("asinh", linear_width=knees[name])
            axis.yaxis.set_major_formatter("{x:,.10g}")
    # %% categories
    if name in CATEGORIES:
        common = sample[name].isin(commonest(sample[name]).index[:5]) | sample[name].isna()
        shares = pd.crosstab(sample[name].where(common, "(other)"), within, normalize="columns")
        axis.imshow(shares, cmap="Blues", vmin=0, vmax=1.6, aspect="auto")
        for (row, column), share in np.ndenumerate(shares):
            axis.text(column, row, f"{share:.0%}", ha="center", va="center", size=10)
        axis.set_xticks(range(shares.shape[1]), shares.columns)
        axis.set_yticks(range(len(shares)), [f"{level:.10}" for level in shares.index])
    # %%
    axis.set(xlabel="segment", ylabel=label)
for axis in axes.flat[len(labels) :]:
    axis.remove()
plt.show()
