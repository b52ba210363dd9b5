"""The tests that stand beside the contrasts: of all groups at once, and by ranks."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.compare.contrasts import Contrasts
from nbpilot_server.analyses.compare.study import StudyStep
from nbpilot_server.analyses.inference import phrases
from nbpilot_server.analyses.inference.figures import Number
from nbpilot_server.analyses.render import Source, literal, render
from nbpilot_server.analyses.step import Work, cell, check, say

_P = 'omnibus["p"]'
_RANKS = "A test of the order of all the values"
_FEWEST_ROWS = 4
_ENOUGH_UNITS = 10
_COCHRAN = 25
"""Times the squared skew, the rows that a mean needs to be near normal."""
_MOST_CELLS = 3e7
_WELCH = (
    "(lambda n, m, v, k=len(groups): "
    "(n / v) @ (m - (n / v) @ m / (n / v).sum()) ** 2 / (k - 1) "
    "/ (1 + 2 * (k - 2) / (k**2 - 1) * ((1 - n / v / (n / v).sum()) ** 2 / (n - 1)).sum()))"
    "(*values.iloc[:, 0].groupby(group, observed=True)"
    '.agg(["count", "mean", "var"]).to_numpy().T)'
)
_NAMES = {
    "welch": "Welch's ANOVA",
    "kruskal": "the Kruskal-Wallis test",
    "friedman": "Friedman's test",
    "repeated": "a repeated-measures ANOVA with Greenhouse-Geisser correction",
    "wald": "a Wald test",
    "chi_squared": "the chi-squared test of independence",
    "holm": "Bonferroni's test on the comparisons",
}


class AfterContrasts(StudyStep):
    def __init__(self, contrasts: Contrasts) -> None:
        super().__init__(contrasts.study)
        self.contrasts, self.method = contrasts, contrasts.methods[0]


class Omnibus(AfterContrasts):
    id = "omnibus"
    title = "Test all groups at once"
    why = "Among many groups some pair looks far apart by chance, so one test asks about them all."
    keeps = ("omnibus",)

    def is_needed(self) -> bool:
        return len(self.study.groups) > 2 or self.study.first.scale == "labels"

    @property
    def test(self) -> str:
        """Where the usual one would raise false alarms, the corrected contrasts stand in."""
        study, method = self.study, self.method
        counts = [row["count"] for row in study.described(study.first).values()]
        if method.function == "rates":
            return "chi_squared"
        if study.first.scale == "labels" or method.function == "rare_counts":
            return "holm"
        if method.function == "modelled":
            rows = [row.get("rows", row["count"]) for row in study.described(study.first).values()]
            units = min(study.sizes[name] for name in study.groups) if study.cluster else min(rows)
            is_sound = units >= max(_ENOUGH_UNITS, len(rows)) and study.first.scale != "ordered"
            is_sound = is_sound and not (method.has_flat_group or method.is_lopsided)
            return "wald" if is_sound and sum(rows) * len(rows) < _MOST_CELLS else "holm"
        if method.function == "welch":
            is_rough = method.is_skewed and min(counts) < _COCHRAN * method.skew**2
            is_crowded = min(counts) < max(_FEWEST_ROWS, len(counts) / 2)
            return "holm" if is_rough or is_crowded or method.has_flat_group else "welch"
        return {"ranks": "kruskal", "signs": "friedman", "paired_t": "repeated"}[method.function]

    def work(self) -> Iterator[Action]:
        test, name, is_labels = self.test, self.spec.outcome, self.study.first.scale == "labels"
        parts = [test]
        if test == "chi_squared":
            parts += ["labels" if is_labels else "successes", "simulated" * self.method.is_sparse]
        own = 'contrasts["p"]' + f'[contrasts["outcome"] == {literal(name)}]' * (not is_labels)
        if test == "welch":
            parts.append("statsmodels" if self.contrasts.has_statsmodels else "written_out")
        anova = render("compare/written_out", "anova")
        yield from cell("compare/omnibus", *parts, name=name, own=Source(own), anova=anova)

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        if "described" not in self.facts.kept:
            return []
        expected = {
            "welch": _WELCH,
            "chi_squared": "table.sum() * ((table / table.sum(0) * table / table.sum(1)[:, None])"
            ".sum() - 1)",
        }.get(self.test)
        same = "The statistic of the test of all groups at once is the same by a second formula."
        return [check(f'np.isclose(omnibus["statistic"], {expected})', same)] if expected else []

    @property
    def p(self) -> str:
        return phrases.p_value(_P, self.facts["omnibus"]["p"])

    def _conclude(self) -> Iterator[Action]:
        said = f"All groups are tested at once by {_NAMES[self.test]}, which gives {self.p}."
        yield say(said, part="method")


class Ranks(AfterContrasts):
    id = "ranks"
    title = "Compare the typical values"
    why = "A few large values can carry a mean, so medians and ranks are set beside it."
    keeps = ("by_ranks",)
    part = "notebook"  # the summary says it
    is_essential = False

    def is_needed(self) -> bool:
        is_plain = self.method.function in ("welch", "paired_t") and len(self.study.groups) == 2
        return is_plain and self.study.first.scale == "amount" and self.method.is_skewed

    def work(self) -> Iterator[Action]:
        part = "paired" if self.study.is_paired else "apart"
        yield from cell(
            "compare/beside", part, name=self.spec.outcome, both=self.study.groups[::-1]
        )

    def follow_ups(self) -> list[Work]:
        return [lambda: [say(self.verdict())]]

    def acceptance(self) -> list[str]:
        return []

    def verdict(self) -> str:
        """Two sentences."""
        p = phrases.p_value('by_ranks["p"]', self.facts["by_ranks"]["p"])
        said = (
            f"{markdown.code(self.spec.outcome)} is skewed, so a few values weigh much in a mean."
        )
        if self.study.is_paired:
            change = self._shown("median change", self.contrasts.found[0].unit)
            return f"{said} The median change is {change}. {_RANKS} (Wilcoxon's) gives {p}."
        control, level = map(self.study.named, self.study.groups)
        ours, theirs = (
            self._shown(key, self.study.first.unit) for key in ("median", "of the control")
        )
        return (
            f"{said} The medians are {ours} for {level} and {theirs} for {control}. {_RANKS} "
            f"(Mann-Whitney) gives {p}."
        )

    def _shown(self, key: str, unit: str) -> str:
        number = Number(f'by_ranks["{key}"]', self.facts["by_ranks"][key])
        return number.shown(self.contrasts.found[0].places, unit, unlike=[0])
