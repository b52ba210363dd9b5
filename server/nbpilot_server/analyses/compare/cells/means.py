def welch(name, level, control):
    both = described.loc[name].loc[[level, control]]
    n, spread = both["count"], both["std"]
    # %% flat
    spread = spread.where(both["min"] < both["max"], spread.max())  # a flat group may be chance
    # %%
    variance = spread**2 / n
    df = variance.sum() ** 2 / (variance**2 / (n - 1)).sum() if variance.any() else np.nan
    # %% plain
    return from_means(both["mean"], np.diag(variance), df)
    # %% skewed
    # The groups' skew cancels in the difference only as far as their sizes are equal.
    imbalance = (n.iloc[0] ** -2.0 - n.iloc[1] ** -2.0) / (1 / n).sum() ** 1.5
    skew = np.average(both["skew"].fillna(0), weights=n) * imbalance if name in slot[skewed] else 0
    return from_means(both["mean"], np.diag(variance), df, np.clip(skew, -1, 1))
