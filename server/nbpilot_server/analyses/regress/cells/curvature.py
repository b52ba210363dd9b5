def bend(values):
    """A score test for adding the square of a term, and its share of the residuals."""
    square = root * ((values - values.mean()) / values.std()).to_numpy() ** 2
    new = square - Q @ (Q.T @ square)
    if (scores := new * residuals) @ scores < 1e-12 * (residuals @ residuals):
        return {"z": 0.0, "share": 0.0}
    share = scores.sum() ** 2 / (new @ new) / (residuals @ residuals)
    # %% clustered
    scores = pd.Series(scores).groupby(units.to_numpy()).sum()
    # %%
    return {"z": scores.sum() / np.sqrt(scores @ scores), "share": share}


bends = pd.DataFrame({name: bend(X[name]) for name in slot[amounts]}).T
