"""A coefficient as it is told: for a handy step of its term, and with the digits it deserves."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from nbpilot_server.analyses.inference.phrases import at, places_for
from nbpilot_server.analyses.step import value

LARGEST_LOG = 700
"""A ratio for one unit of a tiny term can be past any float."""
_ENDS = ("value", "low", "high")
_MOST_DECIMALS = 8


@dataclass(frozen=True)
class Figure:
    """One row of a kept `frame` that has `value`, `low` and `high`, times `step`."""

    frame: str
    name: str
    row: Mapping[str, Any]
    scale: Literal["plain", "ratio", "percent"] = "plain"
    step: float = 1

    @property
    def point(self) -> str:
        return self.end("value")

    @property
    def signed(self) -> str:
        return self.end("value", "" if self.scale == "ratio" else "+")

    @property
    def ends(self) -> str:
        return f"{self.end('low')} to {self.end('high')}"

    @property
    def interval(self) -> str:
        return f"95% interval {self.ends}"

    def end(self, key: str, sign: str = "") -> str:
        return self.like(at(self.frame, self.name, key), self.row[key], sign)

    def like(self, expression: str, known: float, sign: str = "") -> str:
        """Another estimate of the same thing, whose value is `known`, written in the same way."""
        expression = expression if self.step == 1 else f"{self.step:.12g} * {expression}"
        shown = {
            "plain": expression,
            "ratio": f"np.exp({expression})",
            "percent": f"100 * np.expm1({expression})",
        }[self.scale]
        if self.scale != "plain" and self.step * known > LARGEST_LOG:
            return "infinity"
        spec = self._format(number := self._number(known))
        if not float(format(number, spec).replace(",", "")):
            shown, sign = f"abs({shown})", ""  # no "-0.00"
        return value(shown, sign + spec) + "%" * (self.scale == "percent")

    def _number(self, known: float) -> float:
        found = self.step * known
        if self.scale == "plain":
            return found
        return (
            math.exp(min(found, LARGEST_LOG))
            if self.scale == "ratio"
            else 100 * math.expm1(min(found, LARGEST_LOG))
        )

    def _format(self, number: float) -> str:
        """Two digits of the standard error, and more if a figure would round to no effect."""
        numbers = [self._number(self.row[end]) for end in _ENDS if self.row[end] is not None]
        is_ratio = self.scale == "ratio"
        if len(numbers) < len(_ENDS) or abs(number) > 1e15:
            return ",.3g"
        if is_ratio and numbers[2] > 3 * numbers[1]:  # so wide that each figure has its own size
            if not 1e-4 < number < 1e6:
                return ".2g"
            decimals = max(0, (1 if number < 1 else 2) - math.floor(math.log10(number)))
            numbers = [number]
        elif (error := (numbers[0] - numbers[1]) / 2) > 0:
            decimals = max(2 * is_ratio, places_for(error))
        else:
            return ",.3g"
        if decimals > _MOST_DECIMALS:
            return ".3g" if not is_ratio else f".{min(decimals, 15)}f"
        for more in range(3):
            if all(round(each, decimals + more) != is_ratio for each in [*numbers, number]):
                return f",.{decimals + more}f"
        return f",.{decimals}f"
