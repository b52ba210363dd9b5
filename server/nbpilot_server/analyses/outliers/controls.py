"""Criteria that put the notebook's own functions to data whose outliers are known."""

from nbpilot_server.analyses.step import check

_NORMAL = "norm.ppf(np.arange(0.5, 900) / 900)"

ON_THE_SCALE = [
    check(
        "all((surprise(x, x) > 7).equals(x.abs() > 10)"
        f" for side in (1, -1) for x in [pd.Series([*{_NORMAL}, *[side * 15] * 100])])",
        "On made-up data, far-off values are all found even when they are a tenth of the rows.",
    ),
    check(
        f"all(upper_tail(x, x).max() < 3.5 for x in [np.exp({_NORMAL})])",
        "On made-up data, an ordinary long tail gets no high score.",
    ),
    check(
        f"all(np.allclose(surprise(x, x), x.abs(), atol=0.1) for x in [pd.Series({_NORMAL})])",
        "On made-up normal data, a score is the number of standard deviations from the middle.",
    ),
    check(
        "np.isclose(2 * norm.sf(CUT) * tests, 0.1)",
        "At this cut-off, ten clean and normal tables of this size give about one false flag.",
    ),
]

OF_SPREADS = check(
    "all(np.allclose(spreads(x * width, width, 0 * x), width, rtol=0.05)"
    f" for x in [pd.Series([*{_NORMAL}, 1000] * 2)]"
    " for width in [1 + 9 * (x.index.to_series() > 900)])",
    "On made-up data, the spreads of a narrow and a wide group are measured to within 5%, though "
    "each has a gross error.",
)

OF_RELATIONS = check(
    "all(np.abs(resistant(clean - 40 * (np.abs(x - 0.6) < 0.3) * (np.arange(900) % 2),"
    " x[:, None], 1)[0] - clean).max() < 1"
    f" for x in [{_NORMAL}] for clean in [5 * x + x**2 + np.sin(1e3 * x) / 2])",
    "On made-up data, a curved relation is found though a tenth of the rows lie far below it.",
)

IN_TIME = check(
    "all(np.abs(follow(y, dict(week=t % 7), [])[0] - clean).max() < 3"
    " for t in [np.arange(140)] for clean in [t + 20 * (t % 7 > 4) + np.sin(t**2)]"
    " for y in [clean + 90 * (t == 30) - 60 * (t // 3 == 30)])",
    "On made-up data, a rising weekly pattern is followed through a spike and a three-day outage.",
)

OF_CATEGORIES = check(
    "all(explained(x, x > 50) > 0.9 and explained(x, x.index.to_series() % 2) < 0.1"
    " for x in [pd.Series([*np.arange(50) / 10, *np.arange(1000, 1050) / 10])])",
    "On made-up data, groups that lie apart explain nearly all the spread, and arbitrary ones "
    "next to none.",
)
