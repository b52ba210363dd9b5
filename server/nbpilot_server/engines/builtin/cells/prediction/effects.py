def effect(name, rows):
    """The mean prediction when all rows are given the same value of one column."""
    column = train[name].dropna()
    if name in slot[amounts]:
        values = column.quantile(np.linspace(0.05, 0.95, 10), interpolation="nearest").unique()
        values = values if len(values) > 2 else np.unique([*values, column.min(), column.max()])
    else:
        values = column.value_counts().index[:8]
    stacked = rows.iloc[np.tile(np.arange(len(rows)), len(values))].reset_index(drop=True)
    stacked[name] = np.repeat(np.asarray(values), len(rows))
    # % if is_regression
    answer = blend.predict(stacked)
    # % else
    answer = blend.predict(stacked)[:, CLASSES.get_loc(slot[shown_class])]
    # % endif
    return pd.Series(answer.reshape(len(values), -1).mean(axis=1), index=values)


effects = {name: effect(name, probed.head(slot[rows])) for name in slot[columns]}

fig, axes = plt.subplots(slot[grid[0]], slot[grid[1]], figsize=(9, slot[height]), sharey=True)
for (name, curve), ax in zip(effects.items(), fig.axes, strict=True):
    if name in slot[amounts]:
        ax.plot(curve.index, curve, "o-")
    else:
        curve = curve.sort_values()
        ax.plot(curve.index.astype(str).str[:20], curve, "o")
        plt.setp(ax.get_xticklabels(), rotation=25, ha="right")
    ax.set_xlabel(name)
fig.suptitle("How the prediction moves with each column", x=0.01, ha="left", fontsize=11)
fig.supylabel(slot[label], fontsize=10)
plt.show()
