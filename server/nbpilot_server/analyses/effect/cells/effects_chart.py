shown = slot[shown]
figure, axis = plt.subplots(figsize=(9, 1.1 + 0.33 * len(shown)))
for place, ((method, _), row) in enumerate(shown.iterrows()):
    colour = "C0" if method == slot[headline] else "0.5"
    axis.errorbar(row["value"], place, xerr=row["high"] - row["value"], fmt="o", color=colour)
axis.axvline(0, color="0.2", linewidth=0.8)
axis.set_yticks(range(len(shown)), slot[names])
axis.set(title=slot[title], xlabel=slot[label], ylim=(len(shown) - 0.5, -0.5))
plt.show()
