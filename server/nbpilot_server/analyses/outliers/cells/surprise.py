def past_a_gap(x):
    """Marks the sorted values beyond a gap that is too wide for a tail with so many in it."""
    gaps, beyond = np.diff(x), np.arange(len(x) - 1, 0, -1)
    excess = x[len(x) - 1 - beyond // 2] - x[:-1]  # of the median of those beyond
    is_wall = (gaps > 1) & (gaps * beyond > 10 * excess) & (beyond <= len(x) // 9)
    return np.r_[False, is_wall.cumsum() > 0]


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
    may_join = ~past_a_gap(among) & ~past_a_gap(-among[::-1])[::-1]
    while True:
        ordinary, rest = among[is_ordinary], np.flatnonzero(~is_ordinary & may_join)
        joining = rest[score(among[rest]) <= CUT]
        if not len(joining):
            return pd.Series(score(deviations.to_numpy()), deviations.index)
        is_ordinary[joining] = True


tests = slot[tests]
CUT = norm.isf(0.1 / tests / 2)  # normal data passes it somewhere in one table of ten
print(f"A score above {CUT:.1f} is flagged.")
