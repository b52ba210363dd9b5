"""Criteria that put the notebook's own functions to data whose outliers are known."""

_NORMAL = "norm.ppf(np.arange(0.5, 900) / 900)"

ON_THE_SCALE = [
    # A tenth of the values in one heap must not hide each other.
    "all((surprise(x, x) > 7).equals(x.abs() > 10)"
    f" for side in (1, -1) for x in [pd.Series([*{_NORMAL}, *[side * 15] * 100])])",
    # A long tail is no outlier, and normal values score as their own deviates.
    f"all(upper_tail(x, x).max() < 3.5 for x in [np.exp({_NORMAL})])",
    f"all(np.allclose(surprise(x, x), x.abs(), atol=0.1) for x in [pd.Series({_NORMAL})])",
    "np.isclose(2 * norm.sf(CUT) * tests, 0.1)",
]

# Two groups, one ten times as wide, and each with a gross value.
OF_SPREADS = (
    "all(np.allclose(spreads(x * width, width, 0 * x), width, rtol=0.05)"
    f" for x in [pd.Series([*{_NORMAL}, 1000] * 2)]"
    " for width in [1 + 9 * (x.index.to_series() > 900)])"
)

# A parabola is found, though a tenth of the rows lie together far below it.
OF_RELATIONS = (
    "all(np.abs(resistant(clean - 40 * (np.abs(x - 0.6) < 0.3) * (np.arange(900) % 2),"
    " x[:, None], 1)[0] - clean).max() < 1"
    f" for x in [{_NORMAL}] for clean in [5 * x + x**2 + np.sin(1e3 * x) / 2])"
)

IN_TIME = [
    # A rising weekly pattern is followed, through a spike and an outage of three days.
    "all(np.abs(follow(y, dict(week=t % 7), [])[0] - clean).max() < 3"
    " for t in [np.arange(140)] for clean in [t + 20 * (t % 7 > 4) + np.sin(t**2)]"
    " for y in [clean + 90 * (t == 30) - 60 * (t // 3 == 30)])"
]
