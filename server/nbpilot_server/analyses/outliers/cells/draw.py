# %% dates
from matplotlib.dates import ConciseDateFormatter

# %%
LABELS = slot[labels]


def draw(ax, x, y, flagged, xlabel, title=""):
    """Values too far out to fit are drawn at the edge, as triangles."""
    rest = y.drop(flagged).dropna()
    room = 1.5 * (rest.max() - rest.min()) or np.inf
    if knees[y.name] and y.min() > 0 and y.max() > 20 * y.min():
        ax.set_yscale("log")
        room = np.inf
    shown = y[flagged].clip(rest.min() - room, rest.max() + room)
    rest = rest.sample(min(len(rest), 5000), random_state=SEED)
    ax.plot(
        x[rest.index],
        rest,
        ".",
        markersize=3 if len(rest) > 200 else 6,
        alpha=0.5,
        label="ordinary",
    )
    marks = {"flagged": "o", "flagged, above the scale": "^", "flagged, below the scale": "v"}
    for (label, marker), side in zip(marks.items(), (0, 1, -1), strict=True):
        if len(points := shown[np.sign(y[flagged] - shown) == side]):
            ax.plot(x[points.index], points, marker, color="C5", mec="black", label=label)
    ax.set(title=title[:56], xlabel=xlabel[:56], ylabel=LABELS.get(y.name, y.name)[:26])


# %% groups
def draw_groups(ax, y, flagged, groups, series):
    order = y.groupby(groups).median().rank(method="first")
    x = groups.map(order) + np.random.default_rng(SEED).uniform(-0.25, 0.25, len(y))
    across = ", ".join(series) + ", by median"
    draw(ax, x, y, flagged, xlabel=across)
    shown = order.dropna().head(20 if len(order) <= 20 else 0)
    labels = [", ".join(map(str, rows.loc[groups.eq(g).idxmax(), series])) for g in shown.index]
    ax.set_xticks(shown, [label[:14] for label in labels], rotation=90 * (len(shown) > 5))


# %% series
def draw_series(ax, y, flagged, expected, series):
    title = ", ".join(map(str, rows.loc[y.index[0], series]))
    path = expected[y.index].groupby(when).first().dropna()
    ax.plot(path, color="0.7", linewidth=0.8, label="expected")
    draw(ax, when, y, flagged, title=title, xlabel=slot[time])
    # %% dates
    ax.xaxis.set_major_formatter(ConciseDateFormatter(ax.xaxis.get_major_locator()))
