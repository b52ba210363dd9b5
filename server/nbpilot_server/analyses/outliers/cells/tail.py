from scipy.stats import norm


def upper_tail(x, ordinary):
    """How far above the median `x` lies, as the normal deviate that would be as rare.

    Quantiles of the ordinary values say how fast their tail stretches: not at all as in a normal
    one, or ever more as in a log-normal one. Stretch that may be chance is discounted.
    """
    n = len(ordinary)
    levels, counts = np.unique(ordinary, return_counts=True)
    depth = max(np.sqrt(n) / 4, min(n / 60, 2000), 1.2)  # further out, outliers would set the tail
    far = norm.isf(depth / max(n, 5))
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
