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
