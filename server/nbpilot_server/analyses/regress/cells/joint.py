def joint_test(own):
    """Wald's test that all these coefficients are zero."""
    at, count = X.columns.get_indexer(own), len(own)
    scores, errors = estimates["value"] / estimates["error"], estimates["error"].to_numpy()[at]
    correlations = covariance[np.ix_(at, at)] / np.outer(errors, errors)
    wald = scores[own] @ np.linalg.pinv(correlations, hermitian=True) @ scores[own]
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
joint.to_frame()
