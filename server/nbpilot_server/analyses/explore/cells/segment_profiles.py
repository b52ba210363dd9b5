segment = pd.Series(clusters(points, slot[k]).labels_ + 1, measured.index, name="segment")
centres = pd.DataFrame(points, measured.index, measured.columns).groupby(segment).mean()
telling = list(centres.std().nlargest(2).index)
profiles = measured.groupby(segment).median()
segment_shares = segment.value_counts(normalize=True)
# %% categories
known = data.loc[measured.index, categories].apply(lambda column: column.factorize()[0])
likeness = known.apply(adjusted_rand_score, labels_pred=segment).nlargest(1)
# %%

fig, ax = plt.subplots()
styles = ["C0o", "C1^", "C3x", "C4s", "C5+"]
for (number, part), style in zip(measured.groupby(segment), styles, strict=False):
    ax.plot(part[telling[0]], part[telling[1]], style, markersize=4, alpha=0.7, label=number)
ax.set(xlabel=slot[across], ylabel=slot[up])
fig.legend(title="segment", loc="outside right upper", markerscale=2)
plt.show()
profiles
