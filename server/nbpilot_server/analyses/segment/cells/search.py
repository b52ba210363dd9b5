from sklearn.cluster import KMeans


def pieces(points, count):
    """Many small segments: k-means on plain and on whitened columns, whichever EM fits better."""
    x, marks = split(points.clip(-5, 5))
    x = x - x.mean(axis=0)
    white = x @ np.linalg.inv(np.linalg.cholesky(x.T @ x / len(x) + 1e-3 * np.eye(x.shape[1]))).T
    count = min(count, len(points) // 4, len(np.unique(points, axis=0)))
    means = KMeans(count, n_init=1, max_iter=20, random_state=SEED)
    starts = [means.fit_predict(np.hstack([numbers, marks])) for numbers in (x, white)]
    return max((Mixture(points, labels, 10) for labels in starts), key=lambda mixture: mixture.fit)


def join_up(points):
    """A mixture for each count, from joining the closest two that have no gap, again and again."""
    mixture, found = pieces(points, slot[pieces]), {}
    while len(mixture.sizes) > 1:
        labels, sizes = mixture.labels, np.bincount(mixture.labels, minlength=len(mixture.sizes))
        if sizes.min() < max(4, len(points) / 200):
            labels = np.where(labels == sizes.argmin(), -1, labels)
        else:
            found[len(sizes)], ranked = mixture, pairs(mixture)
            a, b, _ = next((two for two in ranked if gap(mixture, points, *two) < 3), ranked[0])
            labels = np.where(labels == b, a, labels)
        mixture = Mixture(points, labels, 3, mixture.trust)
    return found
