def loss_increase(predict, rows, names):
    """How much each row's loss rises, relative to the mean, when one column is shuffled."""
    shuffle = np.random.default_rng(SEED).permutation(len(rows))
    copy, row = np.divmod(np.arange((len(names) + 1) * len(rows)), len(rows))
    stacked = rows.iloc[row].reset_index(drop=True)
    for i, name in enumerate(names, start=1):
        stacked[name] = rows[name].array[np.where(copy == i, shuffle[row], row)]
    losses = row_loss(answers(stacked), predict(stacked)).reshape(-1, len(rows))
    return pd.DataFrame((losses[1:] - losses[0]).T / max(losses[0].mean(), 1e-12), columns=names)


probed = holdout.sample(min(len(holdout), slot[rows]), random_state=SEED)[[*FEATURES, TARGET]]
# % if shortlist
shortlist = strongest.reindex(FEATURES).nlargest(slot[shortlist]).index
increase = loss_increase(blend.predict, probed, shortlist)
# % else
increase = loss_increase(blend.predict, probed, FEATURES)
# % endif
importance = increase.agg(["mean", "sem"]).T.sort_values("mean", ascending=False, kind="stable")

top = importance.head(12) * 100
fig, ax = plt.subplots(figsize=(9, slot[height]))
ax.barh(top.index, top["mean"], xerr=1.96 * top["sem"], ecolor="grey")
ax.set(title="What the model relies on", xlabel=slot[label])
ax.invert_yaxis()
plt.show()
