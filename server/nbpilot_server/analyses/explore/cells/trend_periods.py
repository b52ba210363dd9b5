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
fig, ax = plt.subplots()
for name, series in slot[plotted].items():
    ax.plot(series.dropna(), marker=".", label=f"{name!s:.50}")
# %% legend
title = slot[label] + " (commonest)" * (shown.shape != periods.shape)
ax.legend(handles=ax.lines, title=title, loc="upper left", bbox_to_anchor=(1, 1))
# %%
ax.set(title=slot[title], xlabel=slot[clock], ylabel=slot[quantity])
fig.autofmt_xdate()
plt.show()
shown.tail(12)
