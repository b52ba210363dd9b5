from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score


def clusters(points, k):
    return KMeans(k, n_init=3, random_state=SEED).fit(points)


def valley(model):
    """The density of points midway between two centres, over that at the centres."""
    distances = model.transform(points)
    own, other = model.cluster_centers_[distances.argsort()[:, :2].T]
    way = ((points - own) * (other - own)).sum(axis=1) / ((other - own) ** 2).sum(axis=1)
    return 2 * (way > 0.375).sum() / max(1, (abs(way) < 0.125).sum())


def judge(k):
    model = clusters(points, k)
    labels = model.labels_
    halves = (rng.permutation(points)[::2] for _ in range(5))
    refits = [adjusted_rand_score(labels, clusters(half, k).predict(points)) for half in halves]
    by_chance = silhouette_score(cloud, clusters(cloud, k).labels_)
    return silhouette_score(points, labels), by_chance, valley(model), np.mean(refits)


sizes = pd.RangeIndex(2, 6, name="segments")
fits = pd.DataFrame(map(judge, sizes), sizes, ["silhouette", "one cloud", "valley", "agreement"])
fits
