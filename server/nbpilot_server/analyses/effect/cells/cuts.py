def is_cut_from(amount, groups):
    """Whether the groups are ranges of the amount, as a grade is of a mark."""
    ends = amount.groupby(groups, observed=True).agg(["min", "max", "size"]).sort_values("min")
    return bool((ends["size"] >= 5).sum() > 1 and not (ends["min"] <= ends["max"].shift()).any())


cuts = slot[cuts]
