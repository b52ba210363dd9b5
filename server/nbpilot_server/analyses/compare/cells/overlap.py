def spread(unit):
    """How a column's units are spread over the groups."""
    seen = group.groupby(unit, observed=True).nunique()
    return {
        "groups": group.nunique(),
        "units": len(seen),
        "in several groups": (seen > 1).sum(),
        "in all groups": (seen == group.nunique()).sum(),
        "repeats in a group": unit.count() - seen.sum(),
    }


group = slot[group]
suspects = slot[suspects]
overlap = pd.DataFrame({name: spread(unit) for name, unit in suspects.items()}).T
