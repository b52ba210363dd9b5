counts = {name: data[name].value_counts(normalize=True) for name in categories}
levels = pd.DataFrame(
    [(len(shares), shares.index[0], shares.iloc[0]) for shares in counts.values()],
    index=categories,
    columns=["values", "commonest", "share"],
).sort_values("share", ascending=False, kind="stable")

fig, axes = plt.subplots(slot[down], slot[across], figsize=slot[size], squeeze=False)
for ax, name in zip(axes.flat, levels.index, strict=False):
    shares = 100 * counts[name].head(7)[::-1]
    ax.barh(range(len(shares)), shares, tick_label=[brief(value) for value in shares.index])
    cut = f", top 7 of {len(counts[name])}" if len(counts[name]) > 7 else ""
    ax.set(ylabel=f"{name:.24}", xlabel=f"% of values{cut}")
plt.show()
levels.head(12)
