y = slot[y]
moments = pd.DatetimeIndex(y.unique()).sort_values()
longest_step = max(moments.diff()[1:] / pd.Timedelta(days=1), default=0)

fig, ax = plt.subplots()
ax.hist(y, bins=min(len(moments), slot[bins]), edgecolor="white", linewidth=0.5)
ax.set(xlabel=slot[label], ylabel="rows")
ax.tick_params(axis="x", labelrotation=30)
plt.show()
y.agg(["min", "median", "max"]).to_frame().T
