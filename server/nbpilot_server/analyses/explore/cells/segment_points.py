from sklearn.preprocessing import power_transform

measured = data[slot[names]].dropna()
# %% sample
measured = measured.sample(min(len(measured), slot[most]), random_state=SEED)
# %%
# With skew removed and extremes capped, a long tail cannot pass for a segment.
capped = measured.clip(measured.quantile(0.01), measured.quantile(0.99), axis=1)
points = power_transform((capped - capped.mean()) / capped.std())
# One cloud with the same correlations shows the separation that clustering finds in anything.
rng = np.random.default_rng(SEED)
cloud = rng.multivariate_normal(points.mean(axis=0), np.cov(points.T), len(points))
