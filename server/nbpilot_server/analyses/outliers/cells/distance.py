from sklearn.neighbors import NearestNeighbors

Z = deviations[dense].dropna().drop(pd.concat(findings).index, errors="ignore")
core = sampled = Z.sample(min(len(Z), 5000), random_state=SEED)
for _ in range(4):  # distances go by the covariance, which the outer rows must not set
    whitening = np.linalg.cholesky(np.linalg.inv(core.cov() + 0.02 * np.eye(Z.shape[1])))
    radius = (((sampled - core.mean()) @ whitening) ** 2).sum(axis=1)
    core = sampled[radius <= radius.quantile(0.85)]

landmarks = sampled.head(400)
near = NearestNeighbors(n_neighbors=max(len(landmarks) // 20, 5)).fit(
    landmarks.to_numpy() @ whitening
)
parts = np.array_split(Z.to_numpy() @ whitening, len(Z) // 50_000 + 1)
distance = pd.Series(np.concatenate([near.kneighbors(each)[0][:, -1] for each in parts]), Z.index)
gap = distance - distance.median()
deviation = gap / max(gap.abs().median() / 0.6745, 0.2)
score = surprise(deviation, deviation)[deviation > 0]
findings.append(pd.DataFrame({"score": score[score > CUT], "kind": "several"}))
print(f"Further rows that lie far from all others: {len(findings[-1]):,}")
