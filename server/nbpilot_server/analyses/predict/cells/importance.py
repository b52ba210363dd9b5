from pathlib import Path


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
# %% shortlist
shortlist = strongest.reindex(FEATURES).nlargest(slot[shortlist]).index
# %%
increase = loss_increase(blend.predict, probed, slot[tried])
importance = increase.agg(["mean", "sem"]).T.sort_values("mean", ascending=False, kind="stable")
sheet = importance.reset_index().set_axis(["column", "loss_increase", "standard_error"], axis=1)
# %% formulas
sheet = sheet.replace(slot[formula], r"'\1", regex=True)  # or a spreadsheet would run it
# %%
Path("results").mkdir(exist_ok=True)
sheet.to_csv(slot[file], index=False)

top = importance.head(12) * 100
fig, ax = plt.subplots(figsize=(9, slot[height]))
ax.barh(top.index, top["mean"], xerr=1.96 * top["sem"], ecolor="grey")
ax.set(title="What the model relies on", xlabel=slot[label])
ax.invert_yaxis()
plt.show()
