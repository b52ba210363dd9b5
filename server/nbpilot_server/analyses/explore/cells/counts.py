y = slot[y]
counts = y.value_counts().to_frame("rows")
counts["share"] = counts["rows"] / len(y)
commonest = counts.head(slot[shown])

shown = commonest[::-1]
fig, ax = plt.subplots(figsize=(9, 1.2 + 0.25 * len(shown)))
bars = ax.barh(range(len(shown)), shown["rows"], tick_label=[f"{g!s:.50}" for g in shown.index])
ax.bar_label(bars, fmt="{:,.0f}", padding=3)
title = f"The commonest of {len(counts):,} values" if len(counts) > len(shown) else "Every value"
ax.set(title=title, xlabel="rows", ylabel=slot[label])
plt.show()
commonest
