fig, axes = plt.subplots(slot[grid[0]], slot[grid[1]], figsize=slot[size], squeeze=False)
for ax, pair in zip(axes.flat, leading.itertuples(), strict=False):
    both = sample[[pair.a, pair.b]].dropna()
    # % if is_crowded
    both = both.sample(min(len(both), 3000), random_state=SEED)
    # % endif
    x, y = both[pair.a], both[pair.b]
    # % if "numbers" in kinds
    if x.dtype != "category":
        ax.scatter(x, y, s=8, alpha=0.4, linewidths=0)
        ax.set(xlabel=f"{pair.a:.28}", ylabel=f"{pair.b:.28}")
    # % endif
    # % if "mixed" in kinds
    if x.dtype == "category" and y.dtype != "category":
        medians = y.groupby(x).median()
        groups = medians[x.value_counts().index[:8].intersection(medians.index)].sort_values().index
        parts, labels = [y[x == g] for g in groups], [f"{g!s:.14}" for g in groups]
        ax.boxplot(parts, tick_labels=labels, orientation="horizontal", showfliers=False)
        ax.set(xlabel=f"{pair.b:.28}", ylabel=f"{pair.a:.28}")
    # % endif
    # % if "categories" in kinds
    if y.dtype == "category":
        table = pd.crosstab(x, y)
        table = table.loc[table.sum(axis=1).nlargest(8).index, table.sum().nlargest(6).index]
        shares = table.div(table.sum(axis=1), axis=0)
        fig.colorbar(ax.imshow(shares, cmap="Blues", vmin=0, aspect="auto"), label="share of row")
        ax.set_xticks(range(table.shape[1]), [f"{v!s:.10}" for v in table], rotation=45, ha="right")
        ax.set_yticks(range(len(table)), [f"{v!s:.12}" for v in table.index])
        ax.set(xlabel=f"{pair.b:.28}", ylabel=f"{pair.a:.28}")
    # % endif
    ax.set_title(f"strength {pair.strength:.2f}")
plt.show()
