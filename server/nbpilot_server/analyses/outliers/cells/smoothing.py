from scipy.ndimage import correlate1d


def noise(y):
    return max(np.median(np.abs(y)) / 0.6745, np.mean(np.abs(y)) / 4, 1e-12)


def line(y, trusted, offsets):
    """A straight line through each point's trusted neighbours, and the error of its guess."""
    reach = abs(offsets).max()
    kernels = np.zeros((3, 2 * reach + 1))
    kernels[:, reach - offsets] = offsets**0, offsets, offsets**2
    s0, s1, s2 = (np.convolve(trusted, kernel)[reach:-reach] for kernel in kernels)
    t0, t1 = (np.convolve(trusted * y, kernel)[reach:-reach] for kernel in kernels[:2])
    s2 = s2 + 0.01  # a single neighbour gives no slope
    det = np.where(s0 > 0.5, s0 * s2 - s1**2, np.nan)
    return (s2 * t0 - s1 * t1) / det, np.sqrt(1 + s2 / det)


def usual(y, phase):
    """The median of each point's phase. Where two are in the middle, the one nearer to zero."""
    counts = np.bincount(phase)
    first, size, ordered = (
        (counts.cumsum() - counts)[phase],
        counts[phase],
        y[np.lexsort((y, phase))],
    )
    return np.clip(0, ordered[first + (size - 1) // 2], ordered[first + size // 2]) * (size > 1)


def other_cycles(y, trusted, phase):
    """The mean of each point's phase in the eight cycles before it and the eight after."""
    place = np.argsort(np.argsort(phase, kind="stable")) + 8 * phase
    sums = np.zeros((2, place.max() + 1))
    sums[:, place] = trusted * y, trusted
    total, count = correlate1d(sums, np.arange(-8, 9) != 0, mode="constant")[:, place]
    return total / np.maximum(count, 1)
