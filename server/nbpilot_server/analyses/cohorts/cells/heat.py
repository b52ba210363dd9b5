shown = cohorts.pivot(index="cohort", columns="period", values=slot[column])
finished = cohorts[cohorts["complete"]].pivot(index="cohort", columns="period", values=slot[column])
finished = finished.reindex_like(shown).astype(float)
labels = [f"{name} ({size:,})" for name, size in cohorts.groupby("cohort")["size"].first().items()]
# %% shares
shown, finished = 100 * shown, 100 * finished
darkest = np.fmax(100 * cohorts.loc[cohorts["period"] > 0, "retention"].quantile(0.98), 1)
form = "{:.0f}"
# %% amounts
darkest = np.fmax(cohorts[slot[column]].quantile(0.98), 1e-9)
form = "{:.0f}" if darkest >= 20 else "{:.2g}"
# %%

figure, axis = plt.subplots(figsize=(9, slot[height]))
axis.imshow(shown * 0, cmap="Greys", vmin=-1, vmax=6, aspect="auto", interpolation="nearest")
image = axis.imshow(
    finished, cmap=slot[colors], vmin=0, vmax=darkest, aspect="auto", interpolation="nearest"
)
# %% numbered
for (row, period), number in np.ndenumerate(shown):
    if not np.isnan(number):
        is_over = not np.isnan(finished.iat[row, period])
        text = form.format(number) + ("" if is_over else "*")
        color = "white" if is_over and image.norm(number) > 0.6 else "black"
        axis.text(period, row, text, ha="center", va="center", color=color, fontsize=8)
# %% barred
figure.colorbar(image, format=lambda number, _: form.format(number), extend="max")
# %%
axis.set_yticks(range(len(shown))[slot[every]], labels[slot[every]], fontsize=8)
axis.locator_params(axis="x", integer=True, nbins=25, min_n_ticks=1)
axis.set(title=slot[title], xlabel=slot[xlabel], ylabel="cohort (size)")
plt.show()
