shares = cohorts.pivot(index="cohort", columns="period", values="retention")
finished = cohorts[cohorts["complete"]].pivot(index="cohort", columns="period", values="retention")
finished = finished.reindex_like(shares).astype(float)
labels = [f"{name} ({size:,})" for name, size in cohorts.groupby("cohort")["size"].first().items()]
darkest = np.fmax(cohorts.loc[cohorts["period"] > 0, "retention"].quantile(0.98), 0.01)

figure, axis = plt.subplots(figsize=(9, slot[height]))
axis.imshow(shares * 0, cmap="Greys", vmin=-1, vmax=6, aspect="auto", interpolation="nearest")
image = axis.imshow(
    finished, cmap="Blues", vmin=0, vmax=darkest, aspect="auto", interpolation="nearest"
)
# %% numbered
for (row, period), share in np.ndenumerate(shares):
    if not np.isnan(share):
        is_over = not np.isnan(finished.iat[row, period])
        text = f"{100 * share:.0f}" + ("" if is_over else "*")
        color = "white" if is_over and image.norm(share) > 0.6 else "black"
        axis.text(period, row, text, ha="center", va="center", color=color, fontsize=8)
# %% barred
figure.colorbar(image, format=lambda share, _: f"{share:.0%}", extend="max")
# %%
axis.set_yticks(range(len(shares))[slot[every]], labels[slot[every]], fontsize=8)
axis.locator_params(axis="x", integer=True, nbins=25, min_n_ticks=1)
axis.set(title=slot[title], xlabel=slot[xlabel], ylabel="cohort (size)")
plt.show()
