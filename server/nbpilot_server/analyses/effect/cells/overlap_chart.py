shown = balance.loc[balance["as they are"].abs().nlargest(slot[most]).index[::-1]]
figure, (left, right) = plt.subplots(1, 2, figsize=(9, slot[height]))
left.axvspan(-0.1, 0.1, color="0.92")
for (name, gaps), marker in zip(shown.items(), "oD", strict=False):
    left.scatter(gaps, range(len(shown)), marker=marker, s=24, label=name)
left.set_yticks(range(len(shown)), shown.index.str[:30])
left.set(title="Balance", xlabel="gap between the groups, in standard deviations", ymargin=0.15)
left.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
bins = 1 - np.linspace(chances[0].max() + 0.005, chances[0].min() - 0.005, 21)
for arm, chance in (1 - chances[0]).groupby(arms):
    shares = np.histogram(chance, bins)[0] / len(chance)
    right.stairs(shares, bins, linewidth=1.6, color=f"C{(arm + 4) % 10}", label=str(labels[arm]))
right.set(title="Overlap", xlabel="chance of being treated", ylabel="share of the group")
right.legend(title=slot[treatment])
plt.show()
