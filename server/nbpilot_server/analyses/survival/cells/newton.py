def newton(Z, event=followed["event"], offset=0):
    """Cox coefficients and their covariance. A step that does not help is halved."""
    risks, best, gain = RiskSets(Z, event), -np.inf, np.inf
    beta = step = np.zeros(Z.shape[1])
    for _ in range(200):
        if (likelihood := risks.weigh(Z @ (beta + step) + offset)) < best - 1e-6:
            step = step / 2
            continue
        beta, best, score = beta + step, likelihood, risks.residuals.sum(axis=0)
        covariance = np.linalg.pinv(risks.information(), 1e-15)
        step = covariance @ score
        if gain < 1e-6:
            break
        gain = score @ step
    # A coefficient that is huge and still moving is on its way to infinity. It gets no variance.
    is_huge = np.abs(beta) * np.ptp(risks.z, axis=0) > 10
    covariance[is_huge & (np.abs(covariance @ score) > 0.01 * np.abs(beta))] = np.nan
    return pd.Series(beta, Z.columns), pd.DataFrame(covariance, Z.columns, Z.columns)
