def loss_increase(predict, rows, names):
    """How much each row's loss rises, relative to the mean, when one column is shuffled."""
    shuffled = rows.sample(frac=1, random_state=SEED).set_axis(rows.index)
    # %% gaps
    tied = rows.isna().corr().gt(0.9).sum() > 1  # gaps that never occur alone stay in place
    shuffled = shuffled.mask((shuffled.isna() != rows.isna()) & tied, rows)
    # %%
    stacked = pd.concat([rows, *(pd.DataFrame({**rows, name: shuffled[name]}) for name in names)])
    losses = row_loss(answers(stacked), predict(stacked)).reshape(-1, len(rows))
    return pd.DataFrame((losses[1:] - losses[0]).T / max(losses[0].mean(), 1e-12), columns=names)


probed = holdout.sample(min(len(holdout), slot[rows]), random_state=SEED)[[*FEATURES, TARGET]]
increase = loss_increase(blend.slot[predict], probed, slot[tried])
importance = increase.agg(["mean", "sem"]).T.sort_values("mean", ascending=False, kind="stable")
sheet = importance.set_axis(["loss_increase", "standard_error"], axis=1)
# %% formulas
sheet.index = sheet.index.str.replace(slot[formula], r"'\1", regex=True)  # or a spreadsheet runs it
# %%
sheet.to_csv(slot[file], index_label="column")

top = 100 * importance.head(10)[::-1]
top["mean"].plot.barh(xerr=1.96 * top["sem"], xlabel=slot[label])
plt.show()
