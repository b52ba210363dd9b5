# %% imputed
from sklearn.impute import KNNImputer

# %%
rng = np.random.default_rng(SEED)


# %% numbers
def blurred(values):
    """Spreads tied values, so that the steps of a count or a spike at 0 do not pass for groups."""
    distinct, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    if len(distinct) == 1:
        return values
    steps = np.diff(distinct, prepend=-np.inf, append=np.inf)
    sides = np.array([steps[:-1], steps[1:]])
    sides = sides.clip(max=2 * sides.min(axis=0))
    below, above = np.maximum(sides, 2.5 * counts / len(values)) * (counts > 1) / 2
    return values + rng.uniform(-below[which], above[which])


# %% complete
points = encoded.dropna().copy()
# %% imputed
points = encoded.copy()
points[:] = KNNImputer(n_neighbors=3, keep_empty_features=True).fit_transform(encoded)
# %% numbers
for name in NUMBERS:
    points[name, ""] = blurred(points[name, ""])
