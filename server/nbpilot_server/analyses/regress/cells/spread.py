from scipy import stats

# %% linear


def varies(squares, along):
    """The p-value of the Breusch-Pagan test, in Koenker's form. `along` is orthonormal."""
    if squares.std() < 1e-9 * squares.mean():
        return 1.0
    explained = ((along.T @ stats.zscore(squares)) ** 2).sum()
    return stats.chi2.sf(explained, along.shape[1])


# Errors are most wrong if the variance differs in the rows that weigh most in the first term.
weights = pulls[:, [1]] ** 2 / (pulls[:, 1] ** 2).mean() - 1
weights /= max(np.linalg.norm(weights), 1e-6)
spread = {
    "along the terms": varies(residuals**2, Q[:, 1:]),
    "along the weights": varies(residuals**2 / spare, weights),
}
# %% poisson
# A Poisson count's variance equals its mean, which makes the dispersion 1.
pearson, freedom = (residuals**2).sum(), len(X) - X.shape[1]
spread = {"dispersion": pearson / freedom, "p": stats.chi2.sf(pearson, freedom)}
