def welch(name, level, control):
    both = described.loc[name].loc[[level, control]]
    n, spread = both["count"], both["std"]
    # %% flat
    if (both["min"] == both["max"]).all():
        return {"difference": both["mean"].iloc[0] - both["mean"].iloc[1]}
    spread = spread.where(both["min"] < both["max"], spread.max())  # a flat group may be chance
    # %%
    variance = spread**2 / n
    df = variance.sum() ** 2 / (variance**2 / (n - 1)).sum()
    # %% even
    return from_means(both["mean"], np.diag(variance), df)
    # %% skewed
    skew = skew_of_difference(both["skew"], n) if name in slot[skewed] else 0
    return from_means(both["mean"], np.diag(variance), df, skew)
