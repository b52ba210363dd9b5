# %% dates
from matplotlib.dates import ConciseDateFormatter


# %%
def draw(ax, x, y, flagged, **labels):
    """Values too far out to fit are drawn at the edge, as triangles."""
    rest = y.drop(flagged).dropna()
    room = 1.5 * (rest.max() - rest.min()) or np.inf
    if knees[y.name] and y.min() > 0 and y.max() > 20 * y.min():
        ax.set_yscale("log")
        room = np.inf
    shown = y[flagged].clip(rest.min() - room, rest.max() + room)
    rest = rest.sample(min(len(rest), 5000), random_state=SEED)
    ax.plot(x[rest.index], rest, ".", markersize=3 if len(rest) > 200 else 6, alpha=0.5)
    marks = {"flagged": "o", "flagged, above the scale": "^", "flagged, below the scale": "v"}
    for (label, marker), side in zip(marks.items(), (0, 1, -1), strict=True):
        if len(points := shown[np.sign(y[flagged] - shown) == side]):
            ax.plot(x[points.index], points, marker, color="C5", markersize=5, label=label)
    ax.set(**{key: str(text)[:70] for key, text in labels.items()})
    if ax.get_legend_handles_labels()[0]:
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1))


# %% groups
def draw_groups(ax, y, flagged, groups, series):
    order = y.groupby(groups).median().rank(method="first")
    x = groups.map(order) + np.random.default_rng(SEED).uniform(-0.25, 0.25, len(y))
    across = ", ".join(series) + ", by median"
    draw(ax, x, y, flagged, title=f"{y.name} in each group", xlabel=across, ylabel=y.name)
    shown = order.dropna().head(20 if len(order) <= 20 else 0)
    labels = [", ".join(map(str, rows.loc[groups.eq(g).idxmax(), series])) for g in shown.index]
    ax.set_xticks(shown, [label[:14] for label in labels], rotation=30 * (len(shown) > 8))


# %% series
def draw_series(ax, y, flagged, expected, series):
    title = y.name + " for " * bool(series) + ", ".join(map(str, rows.loc[y.index[0], series]))
    path = expected[y.index].groupby(when).first().dropna()
    ax.plot(path, color="0.7", linewidth=0.8, label="expected")
    draw(ax, when, y, flagged, title=title, xlabel=slot[time], ylabel=y.name)
    # %% dates
    ax.xaxis.set_major_formatter(ConciseDateFormatter(ax.xaxis.get_major_locator()))
