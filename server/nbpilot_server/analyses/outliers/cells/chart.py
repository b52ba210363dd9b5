# %% dates
from matplotlib.dates import ConciseDateFormatter

# %% some
marked = found.dropna(subset="column").replace({"kind": {"code": slot[kind]}})
marked["series"] = slot[split]
parts = marked.groupby(["column", "kind", "series"], sort=False)
panels = [(key, part.index) for key, part in parts][:3]
# %% none
name = scores.max().idxmax()  # the column that came nearest
panels = [((name, slot[kind], groups[scores[name].idxmax()]), rows.index[:0])]
# %%
fig, axes = plt.subplots(len(panels), figsize=(9, 0.8 + 2.4 * len(panels)), squeeze=False)
for ax, (key, flagged) in zip(axes[:, 0], panels, strict=True):
    name, y = key[0], values[key[0]]
    # %% related
    if key[1] == "combination":
        others, y = partners[name], y[fitted[name].index]
        x = values[others[0]] if len(others) == 1 else fitted[name]
        across = others[0] if len(others) == 1 else "expected from " + ", ".join(others)
        draw(ax, x, y, flagged, title=f"{name} in combination", xlabel=across, ylabel=name)
        ax.set_xscale(ax.get_yscale() if x.min() > 0 else "linear")
        continue
    # %% whole
    title = f"{name}, in the order of the rows"
    draw(ax, rows.index.to_series(), y, flagged, title=title, xlabel="row", ylabel=name)
    # %% grouped
    order = y.groupby(groups).median().rank(method="first")
    x = groups.map(order) + np.random.default_rng(SEED).uniform(-0.25, 0.25, len(y))
    draw(ax, x, y, flagged, title=f"{name} in each group", xlabel=slot[across], ylabel=name)
    shown = order.dropna().head(20 if len(order) <= 20 else 0)
    labels = [
        ", ".join(map(str, rows.loc[groups.eq(g).idxmax(), slot[series]])) for g in shown.index
    ]
    ax.set_xticks(shown, [label[:14] for label in labels], rotation=30 * (len(shown) > 8))
    # %% timed
    y, title = y[groups == key[2]], name
    # %% named
    title += " for " + ", ".join(map(str, rows.loc[y.index[0], slot[series]]))
    # %% timed
    path = expected[name][y.index].groupby(when).first().dropna()
    ax.plot(path, color="0.7", linewidth=0.8, label="expected")
    draw(ax, when, y, flagged, title=title, xlabel=slot[time], ylabel=name)
    # %% dates
    ax.xaxis.set_major_formatter(ConciseDateFormatter(ax.xaxis.get_major_locator()))
    # %%
plt.show()
