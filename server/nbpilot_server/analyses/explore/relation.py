"""The answer to whether two numbers are related."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.explore.answer import Answer
from nbpilot_server.analyses.explore.finding import (
    Finding,
    change_unit,
    degree,
    estimate,
    is_borderline,
    with_interval,
)
from nbpilot_server.analyses.explore.units import Repeats
from nbpilot_server.analyses.inference.phrases import SIGNIFICANT, p_value
from nbpilot_server.analyses.presenting import places_apart
from nbpilot_server.analyses.step import caption, cell, check, say, value
from nbpilot_server.analyses.wording import names

_FEWEST_ROWS = 5
_POINTS = 5000
_BOOTSTRAPPED = range(50, 10_000)


class _OfNumbers(Answer):
    @property
    def is_measurable(self) -> bool:
        return self.rows.size >= _FEWEST_ROWS and bool(self.facts.kept.get("spread"))


class Scatter(_OfNumbers):
    id, title = "scatter", "Plot one against the other"
    why = "A plot shows the form of a relationship, which no single figure does."
    keeps = ("spread",)

    def work(self) -> Iterator[Action]:
        subject, by = self.question.columns
        yield from cell(
            "explore/relation",
            "crowded" if self.rows.size > _POINTS else "all",
            x=self.x,
            y=self.y,
            edges=max(2, min(10, self.rows.size // 15)) + 1,
            points=_POINTS,
            x_label=self.axis_of(by),
            y_label=self.axis_of(subject),
        )
        yield caption(
            f"Each point is a row, and the line follows the typical {markdown.code(subject)} as",
            f"{markdown.code(by)} grows.",
            of="chart",
            part="answer",
        )

    def acceptance(self) -> list[str]:
        same = f"x.equals({self.x}) and y.equals({self.y})"
        return [check(same, "The two columns that were asked about are used, the right way round.")]

    def findings(self) -> Iterator[Finding]:
        if not self.is_measurable:
            both = names(self.question.columns)
            yield Finding(f"Too few rows vary in both {both} to measure a relationship.", 1)


class Correlation(_OfNumbers):
    id, title = "relation", "Measure the relationship"
    why = "A rank correlation resists outliers, and a slope gives the size in the data's units."
    keeps = ("correlation", "line")

    def is_needed(self) -> bool:
        return self.is_measurable

    def work(self) -> Iterator[Action]:
        yield say(
            "Spearman's correlation runs from -1 to 1. It goes by the order of the values, so a",
            "few extreme ones move it little. The slope is that of a least-squares line.",
            part="method",
        )
        # A column that is nearly constant would be wholly so in some resamples.
        is_resampled = self.rows.size in _BOOTSTRAPPED and self.facts["spread"] >= 15
        parts = ["bootstrap" if is_resampled else "formula", "plain"]
        yield from cell("explore/relation_test", *(["clustered"] if self._unit else parts))

    @property
    def _unit(self) -> str | None:
        return Repeats(self.rows, self.question).unit

    def acceptance(self) -> list[str]:
        x, y = self.x, self.y
        return [
            check(
                f'np.isclose(correlation["Spearman"], {y}.rank().corr({x}.rank()))',
                "The rank correlation matches a second computation.",
            ),
            check(
                f'np.isclose(line["slope"], {y}.cov({x}) / {x}.var())',
                "The slope matches a second computation.",
            ),
        ]

    def findings(self) -> Iterator[Finding]:
        y, x = map(markdown.code, self.question.columns)
        known, line = self.facts.series("correlation"), self.facts.series("line")
        places = max(places_apart([0, known[end] or 0], 2) for end in ("low", "high"))
        rho, low, high, pearson, banded = (
            value(f'correlation["{key}"]', f".{places}f")
            for key in ("Spearman", "low", "high", "Pearson", "by bands")
        )
        p = p_value('correlation["p"]', known["p"] or 0)
        evidence = f"Spearman correlation **{rho}**, 95% interval {low} to {high}, {p}"
        worth = self.rows.size / self.facts.series("inflation").get(self._unit or "", 1)
        if known["by bands"] > abs(known["Spearman"]) + max(0.15, 4 / worth**0.5):
            yield Finding(
                f"{y} is related to {x} along a curve that changes direction: bands of {x} give a "
                f"strength of **{banded}**, which a correlation misses ({evidence}).",
                1,
                advice=f"Model {y} with a curve in {x}; a straight line would mislead.",
            )
            return
        if is_borderline(known):
            yield Finding(
                f"It is borderline whether {y} is related to {x}: the test and the interval "
                f"disagree ({evidence}).",
                1,
                "A correlation anywhere inside that interval is not ruled out.",
            )
        elif (known["p"] or 0) >= SIGNIFICANT:
            yield Finding(
                f"There is no clear relationship between {y} and {x} ({evidence}).",
                1,
                "A correlation anywhere inside that interval is not ruled out.",
            )
        else:
            yield Finding(
                f"{y} {'rises' if known['Spearman'] > 0 else 'falls'} with {x}, and the "
                f"relationship is {degree(known['Spearman'])} ({evidence}).",
                1,
                advice=f"Check whether a third column moves both {y} and {x} before acting on it.",
            )
        slope, low, high = with_interval("line", "slope", line, change_unit(self.subject))
        is_opposed = line["slope"] * known["Spearman"] < 0
        opposed = " It points the other way from the ranks, as a few rows can make it." * is_opposed
        p = p_value('line["p"]', line["p"] or 0)
        lesson = (
            "so the result does not hinge on using ranks"
            if abs(known["Pearson"] - known["Spearman"]) <= 0.1
            else "so outliers or a curve are at work: trust the ranks over the line"
        )
        yield Finding(
            f"A straight line has a slope of {slope} in {y} for each unit of {x} (95% interval "
            f"{low} to {high}, {p}).{opposed}",
            1,
            f"Pearson's correlation is {pearson}, {lesson}."
            + " The slope's interval takes the scatter to be even along the line."
            * (not self._unit),
            estimate=estimate(self.question.by, "coefficient", "line", "slope"),
        )
