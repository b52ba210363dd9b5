from sklearn.neighbors import NearestNeighbors

Z = deviations[dense].dropna().drop(pd.concat(findings).index, errors="ignore")
Z = np.arcsinh((Z - Z.mean()) / (Z.std() + 1e-12) / 2) * 2  # long tails are reined in
core = sampled = Z.sample(min(len(Z), 5000), random_state=SEED)
for _ in range(4):  # distances go by the covariance, which the outer rows must not set
    whitening = np.linalg.cholesky(np.linalg.inv(core.cov() + 0.1 * np.eye(Z.shape[1])))
    radius = (((sampled - core.mean()) @ whitening) ** 2).sum(axis=1)
    core = sampled[radius <= radius.quantile(0.85)]

landmarks = sampled.head(400)
near = NearestNeighbors(n_neighbors=max(len(landmarks) // 20, 5)).fit(
    landmarks.to_numpy() @ whitening
)
parts = np.array_split(Z.to_numpy() @ whitening, len(Z) // 50_000 + 1)
distance = pd.Series(np.concatenate([near.kneighbors(each)[0][:, -1] for each in parts]), Z.index)
gap = distance - distance.median()
grain = max(np.median(np.diff(np.unique(sampled[name])).tolist() or 0) for name in Z)
deviation = gap / max(gap.abs().median() / 0.6745, grain / 2, 0.1)
score = surprise(deviation, deviation)[deviation > 0]
findings.append(pd.DataFrame({"score": score[score > CUT], "kind": "several"}))
print(f"Further rows that lie far from all others: {len(findings[-1]):,}")
