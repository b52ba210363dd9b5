counts = {name: data[name].value_counts(normalize=True) for name in categories}
levels = pd.DataFrame(
    [(len(shares), shares.index[0], shares.iloc[0]) for shares in counts.values()],
    index=categories,
    columns=["values", "commonest", "share"],
).sort_values("share", ascending=False, kind="stable")

fig, axes = plt.subplots(1, slot[across], figsize=slot[size], squeeze=False)
for ax, name in zip(axes.flat, slot[shown], strict=True):
    shares = counts[name].head(8)[::-1]
    ax.barh(range(len(shares)), shares, tick_label=[brief(value) for value in shares.index])
    cut = f", commonest 8 of {len(counts[name])}" if len(counts[name]) > 8 else ""
    ax.set(title=f"{name:.24}", xlabel=f"share{cut}")
plt.show()
levels.head(12)
