x, y = slot[x], slot[y]
observed = pd.crosstab(x, y)
shares = observed.div(observed.sum(axis=1), axis=0)
expected = np.outer(observed.sum(axis=1), observed.sum()) / len(x)
group, value = ((observed - expected) / expected**0.5).stack().idxmax()
crossing = {"group": group, "value": value, "shape": observed.shape}
crossing |= {"share": shares.at[group, value], "overall": y.eq(value).mean()}
crossing["least expected"] = expected.min()

largest = observed.sum(axis=1).nlargest(15).index, observed.sum().nlargest(8).index
shown = shares.reindex(index=largest[0].sort_values(), columns=largest[1].sort_values())
fig, ax = plt.subplots(figsize=(6.5, 2 + 0.3 * len(shown)))
ax.imshow(shown, cmap="Blues", vmin=0, aspect="auto")
for (row, column), share in np.ndenumerate(shown):
    color = "white" if share > 0.6 * shown.max(axis=None) else "black"
    ax.text(column, row, f"{share:.0%}", ha="center", va="center", color=color)
ax.set_xticks(range(shown.shape[1]), [f"{v!s:.20}" for v in shown], rotation=30, ha="right")
ax.set_yticks(range(len(shown)), [f"{g!s:.20}" for g in shown.index])
ax.set_title("The commonest values" * (shown.shape != shares.shape))
ax.set(xlabel=slot[y_label], ylabel=slot[x_label])
plt.show()
