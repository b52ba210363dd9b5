def draw(ax, x, y, flagged, **labels):
    """Values too far out to fit are drawn at the edge, as triangles."""
    rest = y.drop(flagged).replace([np.inf, -np.inf], np.nan).dropna()
    room = 1.5 * (rest.max() - rest.min()) or np.inf
    shown = y[flagged].clip(rest.min() - room, rest.max() + room)
    is_cut = shown != y[flagged]
    rest = rest.sample(min(len(rest), 5000), random_state=SEED)
    ax.plot(x[rest.index], rest, ".", markersize=3 if len(rest) > 200 else 6, alpha=0.5)
    for marker, points, label in (
        ("o", ~is_cut, "flagged"),
        ("^", is_cut, "flagged, off the scale"),
    ):
        if points.any():
            ax.plot(x[flagged][points], shown[points], marker, color="C5", ms=5, label=label)
    ax.set(**{key: str(text)[:60] for key, text in labels.items()})
    # %% dates
    if x.dtype.kind == "M":
        ax.xaxis.set_major_formatter(ConciseDateFormatter(ax.xaxis.get_major_locator()))
    # %%


# %% dates
from matplotlib.dates import ConciseDateFormatter

# %% some
panels = found.assign(series=groups[found.index]).dropna(subset="column")
panels["kind"] = panels["kind"].replace("code", slot[kind])
# %% some_untimed
panels["series"] = 0
# %% some
panels = list(panels.groupby(["column", "kind", "series"], sort=False))[:4]
# %% none
name = scores.max().idxmax()
panels = [((name, slot[kind], groups[scores[name].idxmax()]), found.iloc[:0])]
# %%
fig, axes = plt.subplots(len(panels), figsize=(9, 0.8 + 2.4 * len(panels)), squeeze=False)
for ax, ((name, kind, series), part) in zip(axes[:, 0], panels, strict=True):
    y = values[name]
    # %% related
    if kind == "combination":
        others = partners[name]
        x = values[others[0]] if len(others) == 1 else fitted[name]
        across = others[0] if len(others) == 1 else "expected from " + ", ".join(others)
        y = y[fitted[name].index]
        draw(ax, x, y, part.index, title=f"{name} against its partners", xlabel=across, ylabel=name)
        continue
    # %% whole
    title = f"{name}, in the order of the rows"
    draw(ax, rows.index.to_series(), y, part.index, title=title, xlabel="row", ylabel=name)
    # %% grouped
    labels = (
        rows[slot[series]].groupby(groups).first().astype(str).fillna("").agg(", ".join, axis=1)
    )
    order = y.groupby(groups).median().rank(method="first")
    x = groups.map(order) + np.random.default_rng(SEED).uniform(-0.25, 0.25, len(y))
    across = slot[across]
    draw(ax, x, y, part.index, title=f"{name} in each group", xlabel=across, ylabel=name)
    named = order.dropna() if len(order) <= 20 else order.iloc[:0]
    ax.set_xticks(named, labels[named.index].str[:14], rotation=30 * (len(named) > 8))
    # %% timed
    y, title = y[groups == series], name
    # %% named
    title += " for " + ", ".join(map(str, rows.loc[y.index[0], slot[series]]))
    # %% timed
    path = expected[name][y.index].groupby(when).first().dropna()
    ax.plot(path, color="0.6", linewidth=0.8, label="expected")
    draw(ax, when, y, part.index, title=title, xlabel=slot[time], ylabel=name)
    # %%
for ax in axes[:, 0]:
    if ax.get_legend_handles_labels()[0]:
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1))
plt.show()
