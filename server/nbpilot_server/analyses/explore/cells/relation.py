x, y = slot[x], slot[y]
spread = min(len(v) - v.value_counts().max() for v in (x, y))  # rows off the commonest value
bands = pd.cut(x.rank(pct=True), np.linspace(0, 1, slot[edges]))
middles = pd.DataFrame({"x": x, "y": y}).groupby(bands, observed=True).median()

fig, ax = plt.subplots()
# %% crowded
shown = x.sample(slot[points], random_state=SEED).index
ax.scatter(x[shown], y[shown], s=10, alpha=0.3, linewidths=0, label=f"{len(shown):,} random rows")
# %% all
ax.scatter(x, y, s=14, alpha=0.5, linewidths=0, label="rows")
# %%
ax.plot(middles["x"], middles["y"], "o-", color="black", label="median in each band")
ax.set(xlabel=slot[x_label], ylabel=slot[y_label])
fig.legend(loc="outside upper right", ncols=2)
plt.show()
