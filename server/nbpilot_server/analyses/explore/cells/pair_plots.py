fig, axes = plt.subplots(slot[down], slot[across], figsize=slot[size], squeeze=False)
for ax, pair in zip(axes.flat, leading.itertuples(), strict=False):
    both = sample[[pair.a, pair.b]].dropna()
    # %% crowded
    both = both.sample(min(len(both), 3000), random_state=SEED)
    # %%
    x, y = both[pair.a], both[pair.b]
    # %% numbers
    if x.dtype != "category":
        ax.scatter(x, y, s=8, alpha=0.4, linewidths=0)
        ax.set(xlabel=slot[a], ylabel=slot[b])
        ax.locator_params(nbins=4)
    # %% mixed
    if x.dtype == "category" and y.dtype != "category":
        medians = y.groupby(x, observed=True).median()
        groups = medians[medians.index.isin(x.value_counts().index[:8])].sort_values().index
        parts, labels = [y[x == g] for g in groups], [brief(g) for g in groups]
        ax.boxplot(parts, showfliers=False)
        ax.set_xticks(range(1, len(parts) + 1), labels, rotation=50, ha="right")
        ax.set(xlabel=slot[a] + "\n(commonest)" * (len(medians) > 8), ylabel=slot[b])
    # %% categories
    if y.dtype == "category":
        everything = pd.crosstab(x, y, normalize="index")
        down, across = (v.value_counts().loc[lambda n: n > 0].index for v in (x, y))
        shares = everything.reindex(index=down[:8], columns=across[:6])
        fig.colorbar(ax.imshow(shares, cmap="Blues", vmin=0, aspect="auto"), label="share of row")
        ax.set_xticks(range(shares.shape[1]), [brief(v) for v in shares], rotation=50, ha="right")
        ax.set_yticks(range(len(shares)), [brief(v) for v in shares.index])
        cut = "\n(commonest)" * (shares.shape != everything.shape)
        ax.set(xlabel=f"{pair.b:.24}{cut}", ylabel=f"{pair.a:.24}{cut}")
    # %%
    ax.set_title(f"strength {pair.strength:.2f}")
plt.show()
