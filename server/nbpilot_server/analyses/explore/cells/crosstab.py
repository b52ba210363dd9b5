x, y = slot[x], slot[y]
observed = pd.crosstab(x, y)
shares = observed.div(observed.sum(axis=1), axis=0)
expected = np.outer(observed.sum(axis=1), observed.sum()) / len(x)
group, value = ((observed - expected) / expected**0.5).stack().idxmax()
slot[answer] = {"group": group, "value": value, "shape": observed.shape}
slot[answer] |= {"share": shares.loc[group, value], "overall": y.eq(value).mean()}
slot[answer]["least expected"] = expected.min()

shown = shares.loc[observed.sum(axis=1).nlargest(15).index, observed.sum().nlargest(10).index]
shown = shown.sort_index().sort_index(axis=1)
fig, ax = plt.subplots(figsize=(9, 2 + 0.3 * len(shown)))
ax.imshow(shown, cmap="Blues", vmin=0, aspect="auto")
for (row, column), share in np.ndenumerate(shown):
    color = "white" if share > 0.6 * shown.max(axis=None) else "black"
    ax.text(column, row, f"{share:.0%}", ha="center", va="center", color=color)
ax.set_xticks(range(shown.shape[1]), [f"{v!s:.20}" for v in shown], rotation=30, ha="right")
ax.set_yticks(range(len(shown)), [f"{g!s:.32}" for g in shown.index])
ax.set(title=slot[title], xlabel=slot[y_label], ylabel=slot[label])
plt.show()
observed.loc[shown.index, shown.columns]
