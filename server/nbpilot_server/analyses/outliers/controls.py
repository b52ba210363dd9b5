"""Criteria that put the notebook's own functions to data whose outliers are known."""

_NORMAL = "norm.ppf(np.arange(0.5, 900) / 900)"

ON_THE_SCALE = [
    # A tenth of the values in one heap must not hide each other.
    "all((surprise(x, x) > 7).equals(x.abs() > 10)"
    f" for side in (1, -1) for x in [pd.Series([*{_NORMAL}, *[side * 15] * 100])])",
    # A long tail is no outlier, and normal values score as their own deviates.
    f"all(surprise(x, x).max() < 5 for x in [pd.Series(np.exp({_NORMAL}))])",
    f"all(np.allclose(surprise(x, x), x.abs(), atol=0.1) for x in [pd.Series({_NORMAL})])",
    "np.isclose(2 * norm.sf(CUT) * tests, 0.1)",
]

IN_TIME = [
    # A rising weekly pattern is followed, through a spike and an outage of three days.
    "all(np.abs(follow(y, dict(week=t % 7), [])[0] - clean).max() < 3"
    " for t in [np.arange(140)] for clean in [t + 20 * (t % 7 > 4) + np.sin(t**2)]"
    " for y in [clean + 90 * (t == 30) - 60 * (t // 3 == 30)])"
]
