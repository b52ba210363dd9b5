x = slot[x]
slot[answer] = x.value_counts(ascending=slot[lowest_first]).to_frame("rows")
slot[answer]["share"] = slot[answer]["rows"] / len(x)

shown = slot[answer].head(slot[shown])[::-1]
fig, ax = plt.subplots(figsize=(9, 1.2 + 0.25 * len(shown)))
bars = ax.barh(range(len(shown)), shown["rows"], tick_label=[f"{g!s:.32}" for g in shown.index])
ax.bar_label(bars, fmt="{:,.0f}", padding=3)
ax.set(title=slot[title], xlabel="rows", ylabel=slot[label])
plt.show()
slot[answer].head(slot[shown])
