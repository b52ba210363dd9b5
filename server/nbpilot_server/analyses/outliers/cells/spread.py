def spreads(deviations, groups, least):
    """Each row's robust standard deviation: its group's, drawn towards that of all groups."""
    sizes = deviations.abs()
    first = sizes.groupby(groups).transform("median") / 0.6745
    inner = sizes.where(sizes <= 3.5 * np.maximum(first, least)).groupby(groups)
    own = np.log(np.maximum(inner.mean() * 1.26, least.groupby(groups).median()).dropna())
    noise = 0.8 / inner.count()[own.index]
    between = max(np.average((own - own.median()) ** 2 - noise, weights=1 / noise), 0.01)
    drawn = own + (own.median() - own) * noise / (noise + between)
    return np.exp(groups.map(drawn).fillna(own.median()))


def thinned(x, groups):
    """Marks the rows to fit by. A pile on a round number, such as 40 hours, counts for little."""
    counts = x.value_counts().sort_index()
    most = 4 * counts.rolling(7, center=True, min_periods=1).median()
    is_piled = x.isin(counts.index[counts > most + 4])
    if is_piled.any():  # but a value that nearly all of a group have is the yardstick itself
        times = x.groupby([groups, x]).transform("size")
        is_piled &= times < 7 / 8 * x.groupby(groups).transform("count")
    shuffled = x[is_piled].sample(frac=1, random_state=SEED)
    surplus = shuffled.groupby(shuffled).cumcount() >= shuffled.map(most)
    return ~x.index.isin(shuffled.index[surplus])
