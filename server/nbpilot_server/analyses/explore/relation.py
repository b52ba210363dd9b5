"""The answer to whether two numbers are related."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.explore.answer import Answer
from nbpilot_server.analyses.explore.step import (
    SIGNIFICANT,
    Finding,
    Work,
    degree,
    p_value,
)
from nbpilot_server.analyses.step import value

_FEWEST_ROWS = 5
_POINTS = 5000
_BOOTSTRAPPED = range(50, 10_000)


class Relation(Answer):
    title = "Measure the relationship"
    why = "A plot shows the form of a relationship, and a rank correlation resists outliers."
    results = ("spread", "answer")

    def work(self) -> Iterator[Action]:
        yield from self.cell(
            "relation",
            spread=self.keeps[0],
            bands=max(2, min(10, self.size // 15)),
            is_crowded=self.size > _POINTS,
            points=_POINTS,
            title=f"{self.ask.measure:.35} against {self.ask.by[0]:.35}",
        )

    def follow_ups(self) -> list[Work]:
        return [self._measure]

    def _measure(self) -> Iterator[Action]:
        if self.size >= _FEWEST_ROWS and (spread := self.facts.kept[self.keeps[0]]):
            # A column that is nearly constant would be wholly so in some resamples.
            is_resampled = self.size in _BOOTSTRAPPED and spread >= 15
            yield from self.cell("relation_test", resamples=500 * is_resampled)

    def acceptance(self) -> list[str]:
        return ["np.isfinite(x).all() and np.isfinite(y).all()", "bands.notna().all()"]

    def findings(self) -> Iterator[Finding]:
        y, x = markdown.code(self.ask.measure), markdown.code(self.ask.by[0])
        if not (known := self.facts.series(self.answer)):
            text = (
                f"Too few rows vary in both {y} and {x}{self.ask.scope} to measure a relationship."
            )
            yield Finding(text, 1)
            return
        at = {key: f'{self.answer}["{key}"]' for key in known}
        rho, low, high, pearson, banded = (
            value(at[key], ".2f") for key in ("Spearman", "low", "high", "Pearson", "by bands")
        )
        evidence = (
            f"Spearman correlation **{rho}**, 95% interval {low} to {high}, "
            f"{p_value(at['p'], known['p'] or 0)}"
        )
        noise = 4 / self.size**0.5
        if known["by bands"] > abs(known["Spearman"]) + max(0.15, noise):
            yield Finding(
                f"{y} is related to {x}{self.ask.scope} along a curve that changes direction: "
                f"bands of {x} give a strength of **{banded}**, which a correlation misses "
                f"({evidence}).",
                1,
                advice=f"Model {y} with a curve in {x}; a straight line would mislead.",
            )
        elif (known["p"] or 0) >= SIGNIFICANT:
            yield Finding(
                f"There is no clear relationship between {y} and {x}{self.ask.scope} ({evidence}).",
                1,
                "A correlation anywhere inside that interval is not ruled out.",
            )
        else:
            way = "rises" if known["Spearman"] > 0 else "falls"
            is_straight = abs(known["Pearson"] - known["Spearman"]) <= 0.1
            yield Finding(
                f"{y} {way} with {x}{self.ask.scope}, and the relationship is "
                f"{degree(known['Spearman'])} ({evidence}). A straight line changes {y} by "
                f"{value(at['slope'])} for each unit of {x}.",
                1,
                f"Pearson's correlation is {pearson}, "
                + (
                    "so the result does not hinge on using ranks."
                    if is_straight
                    else "so outliers or a curve are at work: trust the ranks over the line."
                ),
                f"Check whether a third column moves both {y} and {x} before acting on it.",
            )
