def joint_test(own):
    """Wald's test of a term as a whole: that all these coefficients are zero."""
    at, count = X.columns.get_indexer(own), len(own)
    scores, part = (estimates["value"] / estimates["error"])[own], covariance[np.ix_(at, at)]
    correlations = part / np.sqrt(np.outer(np.diag(part), np.diag(part)))
    wald = scores @ np.linalg.pinv(correlations, hermitian=True) @ scores
    # %% exact
    return stats.f.sf(wald / count, count, estimates["df"].iloc[0])
    # %% large_sample
    return stats.chi2.sf(wald, count)
    # %% hotelling
    df = estimates.loc[own, "df"].mean()  # Hotelling's form allows for a noisy covariance
    return stats.f.sf(wald / count * (df - count + 1) / df, count, df - count + 1)
    # %%


groups = slot[groups]
joint = pd.Series({name: joint_test(own) for name, own in groups.items()}, name="p")
