# %% regression
outcome, label = train[TARGET].astype(float), f"mean {TARGET}"
# %% classification
outcome, label = train[TARGET].eq(slot[shown_class]).astype(float), slot[label]
# %%
shown = slot[columns]
fig, axes = plt.subplots(slot[down], slot[across], figsize=(9, slot[height]), sharex=True)
by_band = {}
for name, ax in zip(shown, fig.axes, strict=True):
    means = outcome.groupby(bands(train[name]), observed=True).agg(["size", "mean", "sem"])
    by_band[name] = means = means if train[name].dtype.kind in "iufM" else means.sort_values("mean")
    ax.set_title(name)
    # %% many_values
    if len(means) > 13:
        ax.set_title(f"{name}\nthe 6 lowest and 6 highest of {len(means)}")
        means = means.iloc[np.r_[:6, -6:0]]
    # %%
    ax.errorbar(means["mean"], range(len(means)), xerr=1.96 * means["sem"], fmt="o")
    labels = means.index.astype(str).str.replace(r"^(.{11}).{2,}(.{14})$", r"\1…\2", regex=True)
    ax.set_yticks(range(len(means)), labels)
    ax.axvline(outcome.mean(), color="grey", linewidth=0.8)
    ax.locator_params(axis="x", nbins=5)
fig.supxlabel(f"{label}, with 95% intervals; the grey line is all training rows", fontsize=10)
plt.show()
