shown = cohorts.pivot(index="cohort", columns="period", values=slot[column])
finished = cohorts[cohorts["complete"]].pivot(index="cohort", columns="period", values=slot[column])
finished = finished.reindex_like(shown).astype(float)
starts = cohorts.groupby("cohort")["size"].first()
labels = [f"{start[: slot[width]]} ({size:,})" for start, size in starts.items()]
# %% shares
shown, finished = 100 * shown, 100 * finished
darkest = np.fmax(100 * cohorts.loc[cohorts["period"] > 0, "retention"].quantile(0.98), 1)
form = "{:.0f}"
# %% amounts
darkest = np.fmax(cohorts[slot[column]].quantile(0.98), 1e-9)
form = "{:,.0f}" if darkest >= 20 else "{:.2g}"
# %%

figure, axis = plt.subplots(figsize=(6.5, slot[height]))
image = axis.imshow(
    finished, cmap=slot[colors], vmin=0, vmax=darkest, aspect="auto", interpolation="nearest"
)
down, across = np.nonzero((shown.notna() & finished.isna()).to_numpy())
axis.scatter(across, down, s=12, marker="x", color="0.4", linewidths=0.8)
# %% numbered
for (row, period), number in np.ndenumerate(finished):
    if not np.isnan(number):
        color = "white" if image.norm(number) > 0.6 else "black"
        axis.text(period, row, form.format(number), ha="center", va="center", color=color, size=9)
# %% barred
figure.colorbar(image, format=lambda number, _: form.format(number), extend="max")
# %%
axis.set_yticks(range(len(shown))[slot[every]], labels[slot[every]], fontsize=10)
axis.locator_params(axis="x", integer=True, min_n_ticks=1)
axis.set(title=slot[title], xlabel=slot[xlabel], ylabel="cohort (size)")
plt.show()
