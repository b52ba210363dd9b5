from scipy.stats import norm


def upper_tail(x, ordinary):
    """How far above the median `x` lies, as the normal deviate that would be as rare.

    Quantiles of the ordinary values say how fast their tail stretches: not at all as in a normal
    one, or ever more as in a log-normal one. Stretch that may be chance is discounted.
    """
    n = len(ordinary)
    levels, counts = np.unique(ordinary, return_counts=True)
    far = norm.isf(max(np.sqrt(n) / 4, 1.2) / max(n, 5))
    shares = norm.cdf(far * np.array([-1, -0.5, 0, 0.5, 1]))
    quantiles = np.interp(shares, (counts.cumsum() - counts / 2) / n, levels)
    strides = np.diff(quantiles)
    below, above = np.log((strides[[0, 3]] + 0.02) / (strides[[1, 2]] + 0.02))
    stretch, chance = max(above, (above + below) / 2), 1 / np.sqrt(n * shares[1])
    stretch = stretch - chance**2 / stretch if stretch > chance else min(stretch + 2 * chance, 0)
    reach = max(np.average(strides, weights=[15, 15, n + 15, n + 15]) * 2, 0.3 * far)
    bend, x = max(stretch, 1e-6), x - quantiles[2]
    beyond = (x / reach - 1).clip(0) * (1 + np.exp(-max(stretch, -1))) * -np.expm1(-bend)
    return far * ((x / reach).clip(0, 1) + np.log1p(beyond) / bend / 2)


def surprise(deviations, among):
    """Scores `deviations` against `among`, both in robust standard deviations.

    The ordinary values start as the core, and take in whatever their own tails make plausible.
    So a long tail joins them bit by bit, while outliers never get a say in their own test.
    """

    def score(x):
        z = np.maximum(upper_tail(x, ordinary), upper_tail(-x, -ordinary))
        return np.sqrt(len(ordinary) / 2 * np.log1p(z**2 * 2 / len(ordinary)))  # as Student's t

    among = np.sort(among.dropna())
    most = max(len(among) // 9, min(len(among) // 5, 14))  # more on one side are a group
    is_ordinary = np.abs(among - np.median(among)) <= 3.5
    is_ordinary[most : len(among) - most] = True
    while True:
        ordinary, rest = among[is_ordinary], np.flatnonzero(~is_ordinary)
        joining = rest[score(among[rest]) <= CUT]
        if not len(joining):
            return pd.Series(score(deviations.to_numpy()), deviations.index)
        is_ordinary[joining] = True


tests = slot[tests]
CUT = norm.isf(0.1 / tests / 2)  # normal data passes it somewhere in one table of ten
print(f"A score above {CUT:.1f} is flagged.")
