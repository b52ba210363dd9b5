def unit_scores(risks):
    """The sums of each unit's score residuals."""
    scores = risks.expected(risks.means) - risks.expected() * risks.z
    means = pd.DataFrame(risks.means).groupby(risks.time[risks.event]).transform("mean")
    scores[risks.event] += risks.z[risks.event] - means.to_numpy()
    return pd.DataFrame(scores).groupby(units.to_numpy()[risks.order]).sum().to_numpy()


# %% many
def robust(risks):
    """Lin and Wei's covariance, as from R's `cluster`, and its degrees of freedom."""
    pulls = unit_scores(risks) @ np.linalg.pinv(risks.information(), 1e-15)
    return pulls.T @ pulls, np.inf


# %% few
def robust(risks):
    """The covariance, enlarged by each unit's leverage (CR2), and Satterthwaite's degrees.

    The leverages are those of the Poisson regression that a Cox regression amounts to.
    """
    expected = risks.expected() + 1e-300
    apart = risks.z - risks.expected(risks.means) / expected
    Q, R = np.linalg.qr(np.sqrt(expected) * np.c_[np.ones(len(apart)), apart])
    by_unit = pd.Series(risks.event - expected[:, 0]).groupby(units.to_numpy()[risks.order])
    scores = np.c_[by_unit.sum(), unit_scores(risks)] @ np.linalg.pinv(R)
    hats = [Q[rows].T @ Q[rows] for _, rows in sorted(by_unit.indices.items())]
    leverage, axes = np.linalg.eigh(hats)
    lift = np.where(leverage < 1 - 1e-9, np.abs(1 - leverage + 1e-12) ** -0.5, 0)
    weights = np.linalg.pinv(risks.information(), 1e-15) @ R.T[1:] @ axes * lift[:, None]
    pulls = np.einsum("gpj,gij,gi->gp", weights, axes, scores)

    own = (weights**2 * leverage[:, None]).sum(axis=2)
    shared = weights * leverage[:, None] @ axes.swapaxes(1, 2)
    inner = (shared**2).sum(axis=2)
    cross = np.array([((part.T @ part) ** 2).sum() for part in shared.swapaxes(0, 1)])
    squares = (own**2 - 2 * own * inner).sum(axis=0) + cross + 1e-300
    return pulls.T @ pulls, np.maximum((own - inner).sum(axis=0) ** 2 / squares, 1)
