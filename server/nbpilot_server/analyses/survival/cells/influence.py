def influence(rows, curve, weight):
    """Each row's pull on a weighted sum of the curve's log steps. Its squares give Greenwood."""
    jump = (weight / (curve["at risk"] - curve["events"])).where(curve["share"] > 0, 0)
    expected = (jump * curve["events"] / curve["at risk"]).cumsum()
    place = curve.index.searchsorted(rows["time"], "right")
    return np.r_[0, expected][place] - rows["event"] * np.r_[0, jump][place]


def margin_of(*pulls):
    """Half the 95% interval of a sum of estimates, from the rows' pulls on each."""
    # %% independent
    return stats.norm.ppf(0.975) * np.sqrt(sum((pull**2).sum() for pull in pulls))
    # %% clustered
    fewest = min(worth(pull.index) for pull in pulls)
    if fewest < 1.01:
        return np.nan
    sums = pd.concat(pulls).groupby(units).sum()
    return stats.t.ppf(0.975, max(fewest - 1, 1)) * np.sqrt(sums @ sums * fewest / (fewest - 1))


def worth(index):
    """How many units of equal size these rows amount to."""
    return len(index) ** 2 / (units[index].value_counts() ** 2).sum()
