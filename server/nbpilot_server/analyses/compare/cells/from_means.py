# %% lopsided
def skew_of_difference(skews, n):
    """Two groups' skew cancels in a difference of means only as far as their sizes match."""
    imbalance = (n.iloc[0] ** -2.0 - n.iloc[1] ** -2.0) / (1 / n).sum() ** 1.5
    return np.clip(np.average(skews.fillna(0), weights=n) * imbalance, -1, 1)


# %%
def from_means(means, covariance, df, skew=0):
    """The difference and the ratio of two means, the control's second, with 95% intervals."""
    (a, b), ((var_a, shared), (_, var_b)) = means, covariance
    variance = var_a + var_b - 2 * shared
    if variance <= 1e-12 * (var_a + var_b) + 1e-24 * (a**2 + b**2):  # only rounding is left
        return {"difference": a - b}
    error, usual = np.sqrt(variance), stats.t.ppf([0.975, 0.025], df)
    t, limits = (a - b) / error, usual
    # %% skewed
    if abs(skew) > 1e-6:  # Hall's transformation, and its inverse
        t = t + skew * t**2 / 3 + skew**2 * t**3 / 27 + skew / 6
        limits = 3 * (np.cbrt(1 + skew * (usual - skew / 6)) - 1) / skew
        # %% widened
        # One sample's skew is itself uncertain, so it may only widen the interval.
        t, limits = min(abs(t), abs(a - b) / error), np.where(abs(limits) > usual[0], limits, usual)
    # %%
    low, high = a - b - limits * error
    found = {"difference": a - b, "low": low, "high": high, "p": 2 * stats.t.sf(abs(t), df)}
    # %% ratio
    if a >= 0 and b > 0:  # Fieller's interval: the ratios that the same test allows
        A, B, C = b**2 - limits**2 * var_b, a * b - limits**2 * shared, a**2 - limits**2 * var_a
        far = B + np.sqrt(np.maximum(B**2 - A * C, 0))
        found["ratio"] = a / b
        found["ratio low"] = C[0] / far[0] if C[0] > 0 else 0
        found["ratio high"] = far[1] / A[1] if A[1] > 0 else np.inf
    # %%
    return found | {"detectable": stats.t.ppf([0.975, 0.8], df).sum() * error}
