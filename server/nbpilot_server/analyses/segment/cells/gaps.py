def pairs(mixture):
    """Every two segments, the closest first, with the direction that best parts them."""
    a, b = np.triu_indices(len(mixture.sizes), 1)
    apart = mixture.centres[a] - mixture.centres[b]
    ways = np.linalg.solve(mixture.shapes[a] + mixture.shapes[b], 2 * apart[..., None])[..., 0]
    by_chance = apart.shape[1] * (1 / mixture.sizes[a] + 1 / mixture.sizes[b])
    distances = (apart * ways).sum(axis=1) - by_chance
    # %% categories
    unlike = -8 * np.log(np.sqrt(mixture.chances[a] * mixture.chances[b]) @ mixture.owners)
    distances += unlike.sum(axis=1) - unlike.max(axis=1, initial=0)
    # %%
    return [(a[pair], b[pair], ways[pair]) for pair in distances.argsort()]


def gap(mixture, points, a, b, way):
    """How clearly the rows thin out between two segments, in standard errors."""
    x, marks = split(points)
    in_a, in_b = mixture.labels == a, mixture.labels == b
    if not in_a.any() or not in_b.any():
        return 0
    line = x @ way
    # %% categories
    # Any one category parts the rows cleanly, so the strongest has no say, and steps are blurred.
    odds = np.log(mixture.chances[a] / mixture.chances[b])[:, None] * mixture.owners
    votes = marks @ odds
    swings = votes[in_a].mean(axis=0) - votes[in_b].mean(axis=0)
    others = swings.argsort()[:-1]
    line += votes[:, others].sum(axis=1)
    reach = line[in_a].mean() - line[in_b].mean()
    step = min(np.ptp(votes[:, others], axis=0).max(initial=0), abs(reach) / 2)
    line += step * rng.uniform(-0.5, 0.5, len(line))
    near = line.clip(*np.median(line[in_a | in_b]) + np.array([-2, 2]) * abs(reach))
    if reach <= 2.5 * max(near[in_a].std(), near[in_b].std()):
        return 0
    # %%
    ends = np.median(line[in_b]), np.median(line[in_a])
    return max(valley(line[in_a | in_b], *ends, parts) for parts in (3, 6))
