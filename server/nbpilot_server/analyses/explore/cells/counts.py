y = slot[y]
counts = y.value_counts(sort=False).sort_values(ascending=False, kind="stable").to_frame("rows")
counts["share"] = counts["rows"] / len(y)
commonest = counts.head(slot[shown])

shown = commonest[::-1]
fig, ax = plt.subplots(figsize=(6.5, 1 + 0.26 * len(shown)))
bars = ax.barh(range(len(shown)), shown["rows"], tick_label=[f"{g!s:.26}" for g in shown.index])
ax.bar_label(bars, fmt="{:,.0f}", padding=3)
cut = f" (the commonest {len(shown)} of {len(counts):,})" * (len(counts) > len(shown))
ax.set(xlabel=f"rows{cut}", xmargin=0.15, ylabel=slot[label])
plt.show()
commonest
