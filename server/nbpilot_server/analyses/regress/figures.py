"""A coefficient as it is told: for a handy step of its term, and on a scale that reads well."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from nbpilot_server.analyses.inference.figures import Interval, Number, places_for
from nbpilot_server.analyses.inference.phrases import at, p_figure, p_value

LARGEST_LOG = 700
"""A ratio for one unit of a tiny term can be past any float."""


@dataclass(frozen=True)
class Figure:
    """One row of a kept `frame` that has `value`, `low` and `high`, times `step`."""

    frame: str
    name: str
    row: Mapping[str, Any]
    scale: Literal["plain", "ratio", "percent"] = "plain"
    step: float = 1
    unit: str = ""

    @property
    def interval(self) -> Interval:
        value, low, high = map(self._own, ("value", "low", "high"))
        unit = {"plain": self.unit, "ratio": "", "percent": "%"}[self.scale]
        return Interval(value, low, high, unit, is_ratio=self.scale == "ratio")

    @property
    def point(self) -> str:
        return self.like(at(self.frame, self.name, "value"), self.row["value"])

    @property
    def p(self) -> str:
        return p_value(at(self.frame, self.name, "p"), self.row["p"])

    @property
    def cells(self) -> list[str]:
        """For a table: the estimate, its interval and its p-value."""
        if not self.row["error"]:
            return [self.point, "", ""]
        p = p_figure(at(self.frame, self.name, "p"), self.row["p"])
        return [self.point, self.interval.ends(), p]

    def stated(self, *notes: str) -> str:
        return self.interval.stated(*notes, sign="+")

    def like(self, expression: str, known: float) -> str:
        """Another estimate of the same thing, whose value is `known`, written in the same way."""
        number = self._scaled(Number(expression, known))
        if self.row["low"] is not None:
            return self.interval.like(number)
        return number.ratio() if self.scale == "ratio" else number.shown(places_for(abs(known)))

    def _own(self, key: str) -> Number:
        return self._scaled(Number(at(self.frame, self.name, key), self.row[key]))

    def _scaled(self, number: Number) -> Number:
        number = number.times(self.step)
        if self.scale == "plain":
            return number
        ratio = math.exp(number.known) if number.known < LARGEST_LOG else math.inf
        if self.scale == "ratio":
            return Number(f"np.exp({number.expression})", ratio)
        return Number(f"np.expm1({number.expression})", ratio - 1).times(100)
