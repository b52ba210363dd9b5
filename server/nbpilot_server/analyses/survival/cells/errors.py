# %% independent
def errors(fit):
    """Standard errors, and their degrees of freedom."""
    return np.sqrt(np.abs(np.diag(fit.inverse))), np.inf


# %% clustered
def unit_scores(fit):
    """The sums of each unit's score residuals."""
    scores = fit.expected(fit.means) - fit.expected() * fit.x
    means = pd.DataFrame(fit.means).groupby(fit.time[fit.event]).transform("mean")
    scores[fit.event] += fit.x[fit.event] - means.to_numpy()
    return pd.DataFrame(scores).groupby(units.to_numpy()[fit.order]).sum().to_numpy()


# %% many
def errors(fit):
    """Lin and Wei's robust errors, as from R's `cluster`, and their degrees of freedom."""
    return np.linalg.norm(unit_scores(fit) @ fit.inverse, axis=0), np.inf


# %% few
def errors(fit):
    """Robust errors, enlarged by each unit's leverage (CR2), with Satterthwaite's df."""
    expected = fit.expected() + 1e-300
    apart = fit.x - fit.expected(fit.means) / expected
    Q, R = np.linalg.qr(np.sqrt(expected) * np.c_[np.ones(len(apart)), apart])
    by_unit = pd.Series(fit.event - expected[:, 0]).groupby(units.to_numpy()[fit.order])
    scores = np.c_[by_unit.sum(), unit_scores(fit)] @ np.linalg.pinv(R)
    leverage, axes = np.linalg.eigh(
        [Q[rows].T @ Q[rows] for _, rows in sorted(by_unit.indices.items())]
    )
    lift = np.where(leverage < 1 - 1e-9, np.abs(1 - leverage + 1e-12) ** -0.5, 0)
    weights = fit.inverse @ R.T[1:] @ axes * lift[:, None]
    pulls = np.einsum("gpj,gij,gi->gp", weights, axes, scores)
    own = (weights**2 * leverage[:, None]).sum(axis=2)
    shared = weights * leverage[:, None] @ axes.swapaxes(1, 2)
    inner = (shared**2).sum(axis=2)
    cross = np.array([((part.T @ part) ** 2).sum() for part in shared.swapaxes(0, 1)])
    df = (own - inner).sum(axis=0) ** 2 / ((own**2 - 2 * own * inner).sum(axis=0) + cross)
    return np.linalg.norm(pulls, axis=0), np.maximum(df, 1)


# %%
@np.errstate(all="ignore")  # a coefficient on its way to infinity overflows, and is left blank
def hazard_ratios(fit):
    error, df = errors(fit)
    beta, error = fit.beta.mask(fit.unbounded | ~(error > 1e-8)), error / fit.scale
    margin = stats.t.ppf(0.975, df) * error
    ratios = np.exp(
        pd.DataFrame({"hazard ratio": beta, "low": beta - margin, "high": beta + margin})
    )
    p = 2 * stats.t.sf(beta.abs() / error, df)
    return ratios.assign(p=p, coefficient=beta, error=np.where(beta.isna(), np.nan, error))
