def from_means(means, covariance, df, skew=0):
    """The difference and the ratio of two means, the control's second, with 95% intervals."""
    (a, b), ((var_a, shared), (_, var_b)) = means, covariance
    variance = var_a + var_b - 2 * shared
    error = np.sqrt(variance) if variance > 1e-12 * (var_a + var_b) else np.nan
    t, limits = (a - b) / error, stats.t.ppf([0.975, 0.025], df)
    # %% skewed
    if skew:  # Hall's transformation, and its inverse
        t = t + skew * t**2 / 3 + skew**2 * t**3 / 27 + skew / 6
        limits = 3 * (np.cbrt(1 + skew * (limits - skew / 6)) - 1) / skew
    # %%
    low, high = a - b - limits * error
    found = {"difference": a - b, "low": low, "high": high, "p": 2 * stats.t.sf(abs(t), df)}
    found["detectable"] = stats.t.ppf([0.975, 0.8], df).sum() * error
    # %% ratio
    if a >= 0 and b > 0 and error > 0:  # Fieller's interval: the ratios that the same test allows
        A, B, C = b**2 - limits**2 * var_b, a * b - limits**2 * shared, a**2 - limits**2 * var_a
        far = B + np.sqrt(np.maximum(B**2 - A * C, 0))
        found["ratio"] = a / b
        found["ratio low"] = C[0] / far[0] if C[0] > 0 else 0
        found["ratio high"] = far[1] / A[1] if A[1] > 0 else np.inf
    # %%
    return found
