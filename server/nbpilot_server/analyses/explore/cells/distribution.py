y = slot[y]
quantiles = y.describe(percentiles=[0.05, 0.25, 0.5, 0.75, 0.95])

fig, ax = plt.subplots()
ax.hist(y, bins=min(y.nunique(), slot[bins]), edgecolor="white", linewidth=0.5)
ax.axvline(y.median(), color="black", linestyle="--", label="median")
ax.set(xlabel=slot[label], ylabel="rows")
ax.legend()
plt.show()
quantiles.to_frame().T
