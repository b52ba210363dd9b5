shown = slot[shown]
figure, axis = plt.subplots(figsize=(6.5, 1.1 + 0.4 * len(shown)))
for place, ((method, _), row) in enumerate(shown.iterrows()):
    style = {"fmt": "D", "ms": 8} if method == slot[headline] else {"fmt": "o", "color": "0.45"}
    axis.errorbar(row["value"], place, xerr=row["high"] - row["value"], **style)
axis.axvline(0, color="0.2", linewidth=0.8)
axis.set_yticks(range(len(shown)), slot[names])
axis.set(xlabel=slot[label], ylim=(len(shown) - 0.5, -0.5))
plt.show()
