def scaled(x, knee):
    """Logarithms that also take zero and below, as they turn straight under the knee."""
    return np.arcsinh(x / knee) if knee else x


def unscaled(x, knee):
    return np.sinh(np.clip(x, -300, 300)) * knee if knee else x


def judge(x, expected, groups, knee, leeway=1, least=0):
    """The values beside what was expected of them (which comes scaled), with their scores."""
    gap, step = (scaled(x, knee) - expected) / leeway, steps[x.name]
    typical = unscaled(expected, knee)
    least = np.maximum(scaled(typical + step / 3, knee) - expected, least) + 1e-12 * step
    fitted_by = thinned(x, groups)
    spread = spreads(gap.where(fitted_by), groups, least)
    deviation = gap / spread
    # Rounded values can lie a few steps apart and mean nothing by it.
    score = np.minimum(surprise(deviation, deviation[fitted_by]), (x - typical).abs() / step)
    ends = deviation[score <= CUT].quantile([0.025, 0.975])
    low, high = (unscaled(expected + end * spread * leeway, knee) for end in ends)
    score = score.mask(x.between(low, high), score.clip(upper=CUT))
    judged = {"value": x, "expected": typical, "low": low, "high": high, "deviation": deviation}
    return pd.DataFrame({"column": x.name, "score": score, **judged}).dropna(subset="score")
