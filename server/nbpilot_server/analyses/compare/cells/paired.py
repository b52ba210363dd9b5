def side_by_side(name):
    """One row for each unit, and one column for each group."""
    return values[name].groupby([unit, group], observed=True).first().unstack().dropna()


# %% paired_t
def paired_t(name, level, control):
    both = side_by_side(name)[[level, control]]
    n = len(both)
    # %% even
    return from_means(both.mean(), both.cov().to_numpy() / n, n - 1)
    # %% skewed
    skew = (both[level] - both[control]).skew() / np.sqrt(n) if name in slot[skewed] else 0
    return from_means(both.mean(), both.cov().to_numpy() / n, n - 1, skew)


# %% signs
def signs(name, level, control):
    """The difference is the share of the units that went up, less the share that went down."""
    both = side_by_side(name)
    change, n = both[level] - both[control], len(both)
    up, down = (change > 0).sum(), (change < 0).sum()
    centre = (up - down) / (n + 2)  # Bonett and Price add one unit to each direction
    error = np.sqrt(((up + down + 2) / (n + 2) - centre**2) / (n + 2))
    low, high = np.clip(stats.norm.interval(0.95, centre, error), -1, 1)
    p = stats.binomtest(up, up + down).pvalue if up + down else 1
    found = {"difference": (up - down) / n, "low": low, "high": high, "p": p}
    found["detectable"] = stats.norm.ppf([0.975, 0.8]).sum() * error
    # %% paired_ratio
    a, b = both[level].sum(), both[control].sum()
    if a and b and up + down:
        margin = stats.norm.ppf(0.975) * np.sqrt((up + down) / (a * b))
        found["ratio"], found["ratio low"], found["ratio high"] = (
            a / b * np.exp([0, -margin, margin])
        )
    # %% signs
    return found
