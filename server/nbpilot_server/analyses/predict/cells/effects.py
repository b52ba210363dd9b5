shown = slot[columns]
amounts = slot[amounts]


def effect(name, rows):
    """The mean prediction when all rows are given the same value of one column."""
    column = train[name].dropna()
    if name in amounts:
        values = column.quantile(np.linspace(0.05, 0.95, 10), interpolation="nearest").unique()
        values = values if len(values) > 2 else np.unique([*values, column.min(), column.max()])
    else:
        counts = column.value_counts(sort=False).sort_values(ascending=False, kind="stable")
        values = counts.index[: slot[most_values]]
    stacked = rows.iloc[np.tile(np.arange(len(rows)), len(values))].reset_index(drop=True)
    stacked[name] = np.repeat(np.asarray(values), len(rows))
    # %% regression
    answer = blend.predict(stacked)
    # %% classification
    answer = blend.predict_proba(stacked)[:, CLASSES.get_loc(slot[shown_class])]
    # %%
    curve = pd.Series(answer.reshape(len(values), -1).mean(axis=1), index=values)
    return curve if name in amounts else curve.sort_values(kind="stable")


effects = {name: effect(name, probed.head(slot[rows])) for name in shown}
extremes = {name: e.iloc[sorted([e.argmin(), e.argmax()])] for name, e in effects.items()}
