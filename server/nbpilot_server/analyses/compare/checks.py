"""Criteria that reach a comparison's figures by a second route, mostly through SciPy."""

from collections.abc import Iterator, Sequence

from nbpilot_protocols import markdown
from nbpilot_server.analyses.compare.methods import Method
from nbpilot_server.analyses.compare.study import Study
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import check

_HOLM = (
    'np.allclose(np.sort(contrasts["p corrected"]), np.maximum.accumulate(np.sort('
    'contrasts["p"].fillna(1)) * np.arange(len(contrasts), 0, -1)).clip(max=1), atol=0)'
)


def of_contrasts(study: Study, methods: Sequence[Method]) -> list[str]:
    """The first contrast of each outcome is worked out again."""
    groups = len(study.groups)
    each = groups * (groups - 1) // 2 if study.compares_all_pairs else groups - 1
    criteria = [
        check(
            f"len(contrasts) == {each} * len(values.columns)",
            "As many comparisons were made as the groups and outcomes call for.",
        ),
        check(_HOLM, "Holm's correction of the p-values, worked out again, gives the same values."),
    ] * study.is_family
    for place, method in enumerate(methods):
        criteria += _Check(method, place * each).criteria()
    return criteria


class _Check:
    """`a` and `b` are expressions for the values of a group and of the control."""

    def __init__(self, method: Method, row: int) -> None:
        self.method, self.study, self.row = method, method.study, row
        self.has_trials = bool(method.outcome.trials)
        is_labels = method.outcome.scale == "labels"
        self.name = "values.columns[0]" if is_labels else literal(method.outcome.name)
        self.y = f"values[{self.name}]"
        control, level = map(literal, self.study.groups[:2])
        self.a, self.b = (f"{self.y}[group == {each}].dropna()" for each in (level, control))
        self.change = f"{self.y}.set_axis([unit, group]).unstack()[[{control}, {level}]]"
        self.change += ".diff(axis=1).iloc[:, 1]"
        self.ends = f'contrasts.loc[{row}, ["low", "high"]].tolist()'

    def criteria(self) -> list[str]:
        noise = f"1e-9 * {self.y}.abs().max()"
        difference = f"np.isclose({self._at('difference')}, {self._difference()}, atol={noise})"
        control, level = map(self.study.named, self.study.groups[:2])
        which = f"between {level} and {control}"
        if self.method.outcome.scale == "labels":
            which += " in the share of the first label"
        elif self.study.spec.more_outcomes:
            which += f" in {markdown.code(self.method.outcome.name)}"
        criteria = [(difference, "the size comes out the same by a second calculation")]
        return [
            check(expression, f"For the difference {which}, {words}.")
            for expression, words in [*criteria, *self._uncertainty()]
        ]

    def _at(self, column: str) -> str:
        return f'contrasts.at[{self.row}, "{column}"]'

    def _difference(self) -> str:
        if self.method.function == "signs":
            return f"np.sign({self.change}).mean()"
        if self.method.outcome.scale == "ordered":
            wins = f"stats.mannwhitneyu({self.a}, {self.b}).statistic"
            return f'2 * {wins} / described.loc[{self.name}, "count"].iloc[:2].prod() - 1'
        if not self.study.spec.baseline:
            return f'described.loc[{self.name}, "mean"].diff().iloc[1]'
        columns = "np.c_[pd.get_dummies(group[y.index]), baseline[y.index] - baseline.mean()]"
        root = "np.sqrt(trials[y.index].to_numpy())" if self.has_trials else "np.ones(len(y))"
        fit = f"np.linalg.lstsq({columns} * {root}[:, None], y * {root}, rcond=None)[0]"
        return f"(lambda y: {fit}[:2] @ [-1, 1])({self.y}.dropna())"

    def _uncertainty(self) -> Iterator[tuple[str, str]]:
        """Criteria, each with a clause that says it."""
        method, p = self.method, self._at("p")
        untested = f"pd.isna({self._at('low')}) or "
        match method.function:
            case "welch" if not method.has_flat_group:
                yield self._welch()
            case "paired_t" if method.is_lopsided:
                plain = f"stats.ttest_1samp({self.change}.dropna(), 0).pvalue"
                words = "the p-value is no smaller than that of SciPy's plain paired t-test"
                yield f"not {p} < 0.999 * {plain}", words
            case "paired_t":
                ends = f"stats.ttest_1samp({self.change}.dropna(), 0).confidence_interval()"
                words = "the interval, if there is one, is that of SciPy's paired t-test"
                yield f"{untested}np.allclose({self.ends}, {ends}, rtol=1e-3, atol=0)", words
            case "signs":
                moved = f"[{self.change}.gt(0).sum(), {self.change}.lt(0).sum()]"
                tail = f"(lambda moved: stats.binom.cdf(min(moved), sum(moved), 0.5))({moved})"
                yield (
                    f"np.isclose({p}, min(1, 2 * {tail}))",
                    "the p-value is that of a sign test on the pairs that changed",
                )
            case "ranks":
                test = f"stats.brunnermunzel({self.a}, {self.b}).pvalue"
                words = "the p-value is that of SciPy's Brunner-Munzel test, where that applies"
                yield f"{untested}np.isclose({p}, {test})", words
            case "rates":
                yield (
                    self._newcombe(),
                    "the interval's lower end follows from SciPy's intervals for the two rates",
                )
            case "modelled" if not self.study.spec.baseline and method.outcome.scale != "ordered":
                yield (
                    self._no_narrower(),
                    "the interval is at least about as wide as a plain clustered one",
                )

    def _welch(self) -> tuple[str, str]:
        ends = f"stats.ttest_ind({self.a}, {self.b}, equal_var=False).confidence_interval()"
        if not self.method.is_lopsided:
            return (
                f"np.allclose({self.ends}, {ends}, atol=0)",
                "the interval is that of SciPy's Welch test",
            )
        # The correction moves the interval towards the long tail of the smaller group.
        control, level, *_ = self.study.described(self.method.outcome).values()
        skew = sum(row["count"] * (row["skew"] or 0) for row in (control, level))
        lean = skew * (control["count"] - level["count"])
        if abs(lean) < control["count"] + level["count"]:
            words = "each end of the interval is within half its width of SciPy's Welch interval"
            return f"np.allclose({self.ends}, {ends}, atol=np.ptp({self.ends}) / 2)", words
        words = (
            "the correction for skew moved the interval in the direction that the skew calls for"
        )
        return f"sum({self.ends}) {'>' if lean > 0 else '<'} sum({ends})", words

    def _newcombe(self) -> str:
        """The lower end, from each group's Wilson interval."""
        counts = f'described.loc[{self.name}, ["sum", "count"]].iloc[[1, 0]].to_numpy(int)'
        reach = 'stats.binomtest(k, n).proportion_ci(method="wilson")[end] - k / n'
        margin = f"np.hypot(*({reach} for end, (k, n) in enumerate({counts})))"
        return f"np.isclose({self._at('low')}, {self._at('difference')} - {margin})"

    def _no_narrower(self) -> str:
        """Than the plain sandwich over the units' totals makes it, which is itself too small."""
        study = self.study
        part = "(x - x.mean()) / len(x)"
        if self.has_trials:
            weights = "trials[x.index]"
            part = f"{weights} * (x - np.average(x, weights={weights})) / {weights}.sum()"
        parts = f"pd.concat({part} for x in [{self.a}, -{self.b}])"
        unit = study.unit if study.cluster and not study.spec.against else "unit"
        return f"not np.ptp({self.ends}) < 3.6 * np.linalg.norm({parts}.groupby({unit}).sum())"
