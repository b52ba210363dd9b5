"""Criteria that reach a comparison's figures by a second route, mostly through SciPy."""

from collections.abc import Sequence

from nbpilot_server.analyses.compare.methods import Method
from nbpilot_server.analyses.compare.study import Study
from nbpilot_server.analyses.render import literal

_ENDS = '[row["low"], row["high"]]'
_HOLM = (
    'np.allclose(np.sort(contrasts["p corrected"]), np.maximum.accumulate(np.sort('
    'contrasts["p"].fillna(1)) * np.arange(len(contrasts), 0, -1)).clip(max=1), atol=0)'
)


def of_contrasts(study: Study, methods: Sequence[Method]) -> list[str]:
    """The first contrast of each outcome is worked out again."""
    groups = len(study.groups)
    each = groups * (groups - 1) // 2 if study.compares_all_pairs else groups - 1
    criteria = [f"len(contrasts) == {each} * len(values.columns)", *[_HOLM] * study.is_family]
    control, level = map(literal, study.groups[:2])
    for place, method in enumerate(methods):
        y = f"values.iloc[:, {place}]"
        a, b = (f"{y}[group == {name}].dropna()" for name in (level, control))
        row = f"contrasts.loc[{place * each}]"
        criteria.append(f"(lambda a, b, row: {_agrees(method, y)})({a}, {b}, {row})")
    return criteria


def _agrees(method: Method, y: str) -> str:
    """An expression in the two groups' values, `a` and `b`, and their `row` of `contrasts`."""
    function, outcome = method.function, method.outcome
    mean = "np.average({0}, weights=trials[{0}.index])" if outcome.trials else "{0}.mean()"
    difference = f"{mean.format('a')} - {mean.format('b')}"
    if method.study.is_paired:
        ours, theirs = (f"{each}.set_axis(unit[{each}.index])" for each in "ab")
        change = f"({ours} - {theirs})"
        difference = f"np.sign({change}).mean()" if function == "signs" else difference
    elif outcome.scale == "ordered":
        difference = "2 * stats.mannwhitneyu(a, b).statistic / len(a) / len(b) - 1"
    elif method.study.spec.baseline:
        difference = _adjusted(y, bool(outcome.trials))
    tests = [f'np.isclose(row["difference"], {difference}, atol=1e-9 * {y}.abs().max())']
    if function == "welch" and not method.has_flat_group:
        tests.append(_welch(method.is_lopsided))
    elif function == "paired_t" and method.is_lopsided:
        tests.append(f'not row["p"] < 0.999 * stats.ttest_1samp({change}, 0).pvalue')
    elif function == "paired_t":
        ends = f"stats.ttest_1samp({change}, 0).confidence_interval()"
        tests.append(f'(pd.isna(row["p"]) or np.allclose({_ENDS}, {ends}, 1e-3, 0))')
    elif function == "signs":
        up, down = f"({change} > 0).sum()", f"({change} < 0).sum()"
        tests.append(_p(f"min(1, 2 * stats.binom.cdf(min({up}, {down}), {up} + {down}, 0.5))"))
    elif function == "ranks":
        tests.append(f'(pd.isna(row["low"]) or {_p("stats.brunnermunzel(a, b).pvalue")})')
    elif function == "rates":
        tests.append(_newcombe(bool(outcome.trials)))
    elif function == "modelled" and not method.study.spec.baseline and outcome.scale != "ordered":
        tests.append(_no_narrower(method))
    return " and ".join(tests)


def _p(expected: str) -> str:
    return f'np.isclose(row["p"], {expected})'


def _welch(is_lopsided: bool) -> str:
    ends = "stats.ttest_ind(a, b, equal_var=False).confidence_interval()"
    if not is_lopsided:
        return f"np.allclose({_ENDS}, {ends}, atol=0)"
    # The correction moves both ends towards the long tail of the smaller group.
    skew = "np.nansum([len(x) * x.skew() for x in (a, b)]) * (len(b) - len(a))"
    shift = f"np.subtract({_ENDS}, {ends}) / np.ptp({_ENDS})"
    return f"np.all(np.sign(np.round({shift}, 9)) * np.sign({skew}) >= 0)"


def _newcombe(has_trials: bool) -> str:
    """The lower end, from each group's Wilson interval."""
    n = "trials[x.index]" if has_trials else "np.ones(len(x))"
    tests = f"[stats.binomtest(round(x @ {n}), round({n}.sum())) for x in (a, b)]"
    reach = 'test.proportion_ci(method="wilson")[end] - test.statistic'
    margin = f"np.hypot(*({reach} for end, test in enumerate({tests})))"
    return f'np.isclose(row["difference"] - row["low"], {margin})'


def _adjusted(y: str, has_trials: bool) -> str:
    """By plain least squares, with a column for each group's own level."""
    columns = "np.c_[pd.get_dummies(group[y.index]), baseline[y.index] - baseline.mean()]"
    root = "np.sqrt(trials[y.index].to_numpy())" if has_trials else "np.ones(len(y))"
    fit = f"np.linalg.lstsq({columns} * {root}[:, None], y * {root}, rcond=None)[0]"
    return f"(lambda y: {fit}[:2] @ [-1, 1])({y}.dropna())"


def _no_narrower(method: Method) -> str:
    """Than the plain sandwich over the units' totals makes it, which is known to be too small."""
    study = method.study
    w = "trials[x.index]" if method.outcome.trials else "pd.Series(1, x.index)"
    part = f"sign * {w} * (x - np.average(x, weights={w})) / {w}.sum()"
    parts = f"pd.concat({part} for sign, x in [(1, a), (-1, b)])"
    unit = study.unit if study.cluster and not study.spec.against else "unit"
    error = f"np.linalg.norm({parts}.groupby({unit}).sum())"
    return f'not row["high"] - row["low"] < 3.6 * {error}'
