y = slot[y]
counts = y.value_counts(sort=False).sort_values(ascending=False, kind="stable").to_frame("rows")
counts["share"] = counts["rows"] / len(y)
commonest = counts.head(slot[shown])

shown = commonest[::-1]
fig, ax = plt.subplots(figsize=(9, 1.2 + 0.25 * len(shown)))
bars = ax.barh(range(len(shown)), shown["rows"], tick_label=[f"{g!s:.50}" for g in shown.index])
ax.bar_label(bars, fmt="{:,.0f}", padding=3)
cut = f" (the commonest {len(shown)} of {len(counts):,})" * (len(counts) > len(shown))
ax.set(title=f"Rows for each value{cut}", xlabel="rows", ylabel=slot[label])
plt.show()
commonest
