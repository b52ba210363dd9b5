from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.preprocessing import power_transform, scale

measured = data[slot[names]].dropna()
# % if sample_rows
measured = measured.sample(min(len(measured), slot[sample_rows]), random_state=SEED)
# % endif
# With skew removed and extremes capped, a long tail cannot pass for a segment.
capped = measured.clip(measured.quantile(0.01), measured.quantile(0.99), axis=1)
points = power_transform(scale(capped))
# One cloud with the same correlations shows the separation that clustering finds in anything.
rng = np.random.default_rng(SEED)
cloud = rng.multivariate_normal(points.mean(axis=0), np.cov(points.T), len(points))


def clusters(points, k):
    return KMeans(k, n_init=3, random_state=SEED).fit(points)


def judge(k):
    labels = clusters(points, k).labels_
    halves = (rng.permutation(points)[::2] for _ in range(5))
    refits = [adjusted_rand_score(labels, clusters(half, k).predict(points)) for half in halves]
    by_chance = silhouette_score(cloud, clusters(cloud, k).labels_)
    return silhouette_score(points, labels), by_chance, np.mean(refits)


sizes = pd.RangeIndex(2, 6, name="segments")
fits = pd.DataFrame(map(judge, sizes), sizes, ["silhouette", "one cloud", "agreement"])
fits
