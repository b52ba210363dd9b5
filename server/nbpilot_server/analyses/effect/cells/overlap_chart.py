shown = balance.loc[balance["as they are"].abs().nlargest(slot[most]).index[::-1]]
figure, (above, below) = plt.subplots(2, figsize=(6.5, slot[height]), height_ratios=slot[heights])
above.axvspan(-0.1, 0.1, color="0.9")
for (name, gaps), marker in zip(shown.items(), "oD", strict=False):
    above.scatter(gaps, range(len(shown)), marker=marker, s=30, label=name)
above.set_yticks(range(len(shown)), shown.index.str[:22])
above.set(xlabel="gap between the groups, in standard deviations", ylim=(-0.5, len(shown) - 0.5))
above.legend(loc="lower right", bbox_to_anchor=(1, 1), ncols=2, borderaxespad=0)
bins = 1 - np.linspace(chances[0].max() + 0.005, chances[0].min() - 0.005, 21)
for arm, chance in (1 - chances[0]).groupby(arms):
    shares, style = np.histogram(chance, bins)[0] / len(chance), ["--", "-", ":", "-."][arm % 4]
    below.stairs(100 * shares, 100 * bins, linewidth=1.8, linestyle=style, label=str(labels[arm]))
below.set(xlabel="chance of being treated (%)", ylabel="% of the group")
below.legend(title=slot[treatment], loc="upper left", bbox_to_anchor=(1, 1))
plt.show()
