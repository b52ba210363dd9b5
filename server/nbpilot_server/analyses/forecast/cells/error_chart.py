by_model = pd.DataFrame(by_step.mean(axis=2).filled(np.nan).T, range(1, HORIZON + 1), scores.index)
shown = slot[shown]
axis = by_model[list(shown)].rename(columns=shown).plot(style=[".-", ".--"], figsize=(6.5, 3))
axis.set(xlabel=slot[xlabel], ylabel=slot[ylabel], ylim=(0, None))
axis.yaxis.set_major_formatter("{x:,.10g}")
axis.locator_params(axis="x", integer=True)
plt.show()
