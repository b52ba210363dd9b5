table = slot[source]
# %% long
table = table.melt(
    id_vars=slot[kept],
    value_vars=slot[wide],
    var_name=slot[names],
    value_name=slot[target],
)
# %%
time = slot[time]
rows = pd.DataFrame({"time": time, "series": 0, "value": slot[value]})
# %% series
groups = table.groupby(slot[keys], dropna=False, observed=True)
rows["series"], keys = groups.ngroup(), groups.size().index.to_frame(index=False)
# %%
rows = rows.replace({"value": [np.inf, -np.inf]}, np.nan).dropna(subset="time")
observed = rows.dropna(subset="value")

stamps = observed["time"].drop_duplicates().sort_values()
# %% dated
steps = stamps.diff().dropna() / pd.Timedelta(days=1)
# %% numbered
steps = stamps.diff().dropna()
# %%
at_once = observed.groupby(["series", "time"]).size()
usual = steps.quantile(0.5, interpolation="lower")
spacing = {
    "rows": len(table),
    "undated": len(table) - len(rows),
    "times": len(stamps),
    "series": observed["series"].nunique(),
    "span": steps.sum(),
    "gap": usual,
    "least_gap": steps.min(),
    "largest_gap": steps.max(),
    "regular": steps.between(0.88 * usual, 1.12 * usual).mean(),
    "repeated": at_once.gt(1).mean(),
    "usual_rows": at_once.value_counts(normalize=True).max(),
    "split_by": [],
}
# %% whole
spacing["step"] = np.gcd.reduce(steps.round().astype(int))
# %% fractions
spacing["step"] = steps.sum() / max((steps / usual).round().sum(), 1)
# %% splitters
for name in slot[splitters]:
    labelled = observed[["series", "time"]].assign(label=table[name])
    if at_once.max() > 1 and not labelled.duplicated().any():
        spacing["split_by"].append(name)
