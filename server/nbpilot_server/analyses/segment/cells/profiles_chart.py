names = slot[names]
figure, axes = plt.subplots(*slot[grid], figsize=(9, slot[height]), squeeze=False)
within = segment[sample.index]
for axis, name in zip(axes.flat, names, strict=False):
    # %% numbers
    if name in NUMBERS:
        parts = [sample[name][within == number].dropna() for number in sizes.index]
        axis.boxplot(parts, whis=(5, 95), showfliers=False)
        axis.set_xticklabels(sizes.index)
        if name in skewed:
            axis.set_yscale("asinh", linear_width=knees[name])
            axis.yaxis.set_major_formatter("{x:,.10g}")
    # %% categories
    if name in CATEGORIES:
        common = sample[name].isin(commonest(sample[name]).index[:5]) | sample[name].isna()
        shares = pd.crosstab(within, sample[name].where(common, "(other)"), normalize="index")
        shares.plot.bar(stacked=True, ax=axis, rot=0, ylim=(0, 1.35), yticks=[0, 0.5, 1])
        labels = [f"{level:.10}" for level in shares]
        axis.legend(axis.containers, labels, ncols=3, loc="upper left", fontsize=7, columnspacing=1)
    # %%
    axis.set(title=f"{name:.30}", xlabel="segment")
for axis in axes.flat[len(names) :]:
    axis.remove()
plt.show()
