from scipy import stats


def clustered(fit, units):
    """The coefficients of a linear model or a GLM, with errors that allow for few, uneven units.

    These are CR2 errors with Satterthwaite's degrees of freedom (Bell and McCaffrey).
    Returns their table and their covariance.
    """
    root = np.sqrt(np.broadcast_to(fit.model.weights, len(units)))
    residuals = root * np.asarray(fit.resid_working if hasattr(fit, "mu") else fit.resid)
    Q, R = np.linalg.qr(fit.model.exog * root[:, None])
    back, scores, own, shared = np.linalg.inv(R), [], [], []
    for rows in units.groupby(units.to_numpy()).indices.values():
        leverage, axes = np.linalg.eigh(Q[rows].T @ Q[rows])
        lift = np.where(leverage < 1 - 1e-9, np.abs(1 - leverage + 1e-12) ** -0.5, 0)
        weights = back @ axes * lift
        scores.append(weights @ axes.T @ Q[rows].T @ residuals[rows])
        own.append(weights**2 @ leverage)
        shared.append(weights * leverage @ axes.T)
    scores, own, shared = np.array(scores), np.array(own), np.array(shared)
    inner = (shared**2).sum(axis=2)
    cross = np.array([((part.T @ part) ** 2).sum() for part in shared.swapaxes(0, 1)])
    df = (own - inner).sum(axis=0) ** 2 / ((own**2 - 2 * own * inner).sum(axis=0) + cross)
    value, error = fit.params, np.sqrt((scores**2).sum(axis=0))
    margin, p = stats.t.ppf(0.975, df) * error, 2 * stats.t.sf(np.abs(value) / error, df)
    columns = {"value": value, "error": error, "low": value - margin, "high": value + margin}
    return pd.DataFrame(columns | {"p": p, "df": df}), scores.T @ scores
