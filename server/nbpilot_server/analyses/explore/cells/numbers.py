shapes = data[numbers].agg(["min", "median", "mean", "max", "std", "skew"]).T.astype(float)
commonest = data[numbers].apply(lambda column: column.value_counts(normalize=True).max())
spiked = commonest[commonest > 0.5].sort_values(ascending=False, kind="stable")
skew = shapes["skew"].abs().where(commonest <= 0.5)  # a spike makes a skew, but no tail
shapes = shapes.loc[skew.sort_values(ascending=False, kind="stable").index].head(12)

fig, axes = plt.subplots(slot[down], slot[across], figsize=slot[size], squeeze=False)
for ax, name in zip(axes.flat, slot[shown], strict=False):
    values = data[name].dropna().astype(float)
    # %% trimmed
    values = values[values.between(*values.quantile([0.005, 0.995], "nearest"))]
    # %%
    bins = min(values.nunique(), slot[bins])
    if values.mod(1).eq(0).all() and values.abs().max() < 1e4:  # each bar spans as many values
        width = np.ceil((np.ptp(values) + 1) / slot[bins])
        bins = np.arange(values.min() - 0.5, values.max() + width, width)
    ax.hist(values, bins=bins)
    ax.set(xlabel=slot[label], ylabel="rows")
    ax.locator_params(nbins=4)
fig.suptitle(slot[title], size="medium")
plt.show()
shapes
