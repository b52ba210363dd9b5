y, period = slot[y], slot[period]
# %% one
periods = y.groupby(period).mean().to_frame(slot[quantity])
# %% groups
x = slot[x]
periods = y.groupby([period, x]).mean().unstack().reindex(columns=x.value_counts().index)
# %% mix
periods = pd.crosstab(period, y, normalize="index").reindex(columns=y.value_counts().index)
# %%

shown = periods.iloc[:, : slot[most]]
fig, ax = plt.subplots(figsize=(6.5, 4))
for (name, series), mark in zip(slot[plotted].items(), "os^DvP", strict=False):
    every = 1 + len(series) // 30 * (shown.shape[1] > 1)
    ax.plot(series.dropna(), marker=mark, markersize=4, markevery=every, label=f"{name!s:.16}")
# %% legend
title = slot[label] + " (commonest)" * (shown.shape != periods.shape)
fig.legend(handles=ax.lines, title=title, loc="outside upper center", ncols=3)
# %% shares
ax.yaxis.set_major_formatter(lambda share, _: f"{100 * share:g}%")
# %%
ax.set(xlabel=slot[clock], ylabel=slot[axis])
ax.tick_params(axis="x", labelrotation=30)
plt.show()
