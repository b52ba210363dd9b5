def bands(values, count):
    """Cuts at quantiles, keeps equal values together, and names each band by its own ends."""
    below = values.rank(method="min") - 1
    band = np.ceil(below * count / max(values.count() - 1, 1)).clip(lower=1)
    names = {key: f"{part.min():.10g} to {part.max():.10g}" for key, part in values.groupby(band)}
    return pd.Categorical(band.map(names), list(dict.fromkeys(names.values())), ordered=True)
