residuals = pd.Series(y_holdout - predicted, index=holdout.index)
worst_share = float(residuals.pow(2).nlargest(slot[worst]).sum() / (residuals.pow(2).sum() or 1))

ax = pd.DataFrame({slot[across]: predicted, slot[up]: y_holdout}).plot.scatter(0, 1, s=slot[dot])
ax.axline((y.mean(), y.mean()), slope=1, color="grey", linewidth=0.8)
for axis in ax.xaxis, ax.yaxis:
    axis.set_major_formatter("{x:,.10g}")
plt.show()
