slot[labels]


shown = answer.dropna(subset=slot[time]).copy()
# %% partial
is_partial = shown[slot[time]].astype(str).isin(caveats["partly covered"])
# %% periods
shown[slot[time]] = shown[slot[time]].dt.start_time
# %% series
series = [part for _, part in shown.groupby(slot[series], dropna=False, observed=True)]
# %% largest
series = sorted(series, key=lambda part: -part[slot[size]].abs().sum())[: slot[most]]
shown = pd.concat(series)
# %%
panels = slot[panels]
figure, axes = plt.subplots(len(panels), figsize=(6.5, slot[height]), sharex=True, squeeze=False)
for axis, (column, (label, form)) in zip(axes.flat, panels.items(), strict=True):
    # %% series
    for part, mark in zip(series, "os^DvP", strict=False):
        every = 1 + len(part) // 30
        axis.plot(part[slot[time]], part[column], marker=mark, markersize=5, markevery=every)
    # %% one
    axis.plot(shown[slot[time]], shown[column], marker=".")
    # %% partial
    cut = shown.loc[is_partial]
    axis.scatter(cut[slot[time]], cut[column], color="white", edgecolor="black", zorder=3)
    # %% changes
    axis.axhline(0, color="0.6", linewidth=0.8, zorder=0)
    # %%
    axis.set_ylabel(label)
    axis.yaxis.set_major_formatter(form)
axis.set_xlabel(slot[xlabel])
# %% series
names = [labels_of(part[slot[series]].head(1))[0] for part in series]
across = 4 if max(map(len, names)) < 10 else 2
figure.legend(axis.lines[: len(names)], names, loc="outside lower center", ncols=across)
# %% named
ticks = shown[slot[time]].drop_duplicates().sort_values()
ticks = ticks.iloc[:: 1 + len(ticks) // 7]
axis.set_xticks(ticks, ticks.dt.to_period(slot[frequency]).astype(str))
# %% dated
axis.xaxis.set_major_formatter(plt.matplotlib.dates.ConciseDateFormatter(axis.xaxis.major.locator))
# %% numbers
axis.locator_params(axis="x", integer=True)
# %%
plt.show()
