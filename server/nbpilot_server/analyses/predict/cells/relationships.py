shown = 100 * slot[usable].head(10)
shown[::-1].plot.barh(xlabel=slot[label])
plt.show()
