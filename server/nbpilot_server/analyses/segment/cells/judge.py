def overlap(one, other):
    """The Jaccard index of each segment of `one` with its best match in `other`."""
    both = np.zeros((one.max() + 1, other.max() + 1))
    np.add.at(both, (one, other), 1)
    either = both.sum(axis=1, keepdims=True) + both.sum(axis=0) - both
    return (both / either.clip(min=1)).max(axis=1)


def judge(points):
    """For each count: the most typical of the tries, its least stable segment and weakest gap."""
    tries = [join_up(points.sample(frac=0.7, random_state=rng)) for _ in range(slot[tries])]
    verdicts, best = {}, {}
    for count in range(2, slot[most] + 1):
        found = [each[count].score(*split(points))[0].argmax(0) for each in tries if count in each]
        if len(found) > 1:
            matches = [sum(overlap(one, other) for other in found).min() - 1 for one in found]
            best[count] = mixture = Mixture(points, found[np.argmax(matches)], 12)
            gaps = [gap(mixture, points, *two) for two in pairs(mixture)]
            verdicts[count] = max(0, *matches) / (len(tries) - 1), min(gaps, default=0)
    return pd.DataFrame.from_dict(verdicts, "index", float, ["stability", "gap"]), best
