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
for number, part in measured.groupby(segment):
    ax.scatter(part[telling[0]], part[telling[1]], s=12, alpha=0.6, label=f"segment {number}")
ax.set(xlabel=f"{telling[0]:.40}", ylabel=f"{telling[1]:.40}")
ax.set_title("Segments, on the two columns that part them most")
ax.legend()
plt.show()
profiles
