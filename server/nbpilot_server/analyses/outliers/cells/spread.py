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


def scaled(x, knee):
    """Logarithms that also take zero and below, as they turn straight under the knee."""
    return np.arcsinh(x / knee) if knee else x


def unscaled(x, knee):
    return np.sinh(np.clip(x, -300, 300)) * knee if knee else x


def thinned(x):
    """Marks the rows to fit by. A pile on a round number, such as 40 hours, counts for little."""
    counts = x.value_counts().sort_index()
    most = 4 * counts.rolling(7, center=True, min_periods=1).median()
    is_piled = x.isin(counts.index[counts > most + 4])
    shuffled = x[is_piled].sample(frac=1, random_state=SEED)
    return ~x.index.isin(
        shuffled.index[shuffled.groupby(shuffled).cumcount() >= shuffled.map(most)]
    )


def judge(x, expected, groups, knee, leeway=1, least=0):
    """The values beside what was expected of them (which comes scaled), with their scores."""
    gap, step = (scaled(x, knee) - expected) / leeway, steps[x.name]
    typical = unscaled(expected, knee)
    least = np.maximum(scaled(typical + step / 3, knee) - expected, least) + 1e-12 * step
    fitted_by = thinned(x)
    spread = spreads(gap.where(fitted_by), groups, least)
    deviation = gap / spread
    # Rounded values can lie a few steps apart and mean nothing by it.
    score = np.minimum(surprise(deviation, deviation[fitted_by]), (x - typical).abs() / step)
    ends = deviation[score <= CUT].quantile([0.025, 0.975])
    low, high = (unscaled(expected + end * spread * leeway, knee) for end in ends)
    judged = {"value": x, "expected": typical, "low": low, "high": high, "deviation": deviation}
    return pd.DataFrame({"column": x.name, "score": score, **judged}).dropna(subset="score")
