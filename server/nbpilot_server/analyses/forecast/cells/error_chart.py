by_model = pd.DataFrame(by_step.mean(axis=2).filled(np.nan).T, range(1, HORIZON + 1), scores.index)
axis = by_model[slot[shown]].plot(
    marker=slot[marker], xlabel=slot[label], ylim=(0, None), figsize=(9, 2.8)
)
axis.set_title("Mean absolute error in the backtest")
axis.locator_params(axis="x", integer=True)
plt.show()
