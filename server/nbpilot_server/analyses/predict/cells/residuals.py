residuals = pd.Series(y_holdout - predicted, index=holdout.index)
worst_share = float(residuals.pow(2).nlargest(slot[worst]).sum() / (residuals.pow(2).sum() or 1))

plt.scatter(predicted, y_holdout, s=slot[dot], alpha=0.5, linewidths=0)
plt.axline((y.mean(), y.mean()), slope=1, color="grey", linewidth=0.8)
plt.gca().set(xlabel=slot[across], ylabel=slot[up])
for axis in plt.gca().xaxis, plt.gca().yaxis:
    axis.set_major_formatter("{x:,.10g}")
plt.show()
