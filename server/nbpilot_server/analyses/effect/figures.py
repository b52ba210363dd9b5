"""An estimate with its interval, put into words with no more digits than it deserves."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from nbpilot_server.analyses.inference import phrases
from nbpilot_server.analyses.step import value

_MOST_DECIMALS = 7
_FURTHER_DECIMALS = 3


@dataclass(frozen=True)
class Figure:
    """`row` is an expression for the kernel's row, and the rest is what that holds."""

    row: str
    is_rate: bool
    value: float
    error: float
    low: float
    high: float
    p: float
    df: float

    @classmethod
    def of(cls, frame: str, kept: Mapping[str, Any], place: int, is_rate: bool) -> "Figure | None":
        """From a kept table of intervals. None where its row has gaps."""
        row = dict(zip(kept["columns"], kept["data"][place], strict=True))
        return None if None in row.values() else cls(f"{frame}.iloc[{place}]", is_rate, **row)

    @property
    def is_clear(self) -> bool:
        return self.p < phrases.SIGNIFICANT

    def amount(self) -> str:
        return self._shown("value") + self._unit

    def size(self, expression: str) -> str:
        """Of something else in the same units."""
        return value(self._scale + expression, self._spec) + self._unit

    def stated(self, with_p: bool = True) -> str:
        p = ", " + phrases.p_value(f'{self.row}["p"]', self.p)
        low, high = self._shown("low"), self._shown("high")
        return f"{self.amount()} (95% interval {low} to {high}{p * with_p})"

    def departs_from(self, other: "Figure") -> bool:
        """By more than noise, and by enough to matter. The noise is Hausman's."""
        noise = max(other.error, math.sqrt(abs(self.error**2 - other.error**2)))
        return abs(self.value - other.value) > max(2 * noise, abs(other.value) / 10)

    def opposes(self, other: "Figure") -> bool:
        """Whether it points the other way, by more than rounding and noise."""
        is_visible = not (self._is_zero(self.value) or other._is_zero(other.value))
        return is_visible and self.value * other.value < 0 and self.departs_from(other)

    def _shown(self, part: str) -> str:
        expression = f'{self._scale}{self.row}["{part}"]'
        if self._is_zero(getattr(self, part)):
            return value(f"0 * abs({expression})", self._spec)
        return value(expression, "+" + self._spec)

    def _is_zero(self, number: float) -> bool:
        return not round(number * 100**self.is_rate, self._decimals)

    @property
    def _scale(self) -> str:
        return "100 * " * self.is_rate

    @property
    def _unit(self) -> str:
        return " percentage points" * self.is_rate

    @property
    def _decimals(self) -> int:
        """Two digits of the margin, or enough to show which side of zero the interval ends on."""
        scale = 100 if self.is_rate else 1
        margin = scale * (self.high - self.low) / 2 or 1
        fewest = max(int(self.is_rate), phrases.places_for(margin))
        nearest = scale * min(abs(self.low), abs(self.high))
        enough = (n for n in range(fewest, fewest + _FURTHER_DECIMALS) if round(nearest, n))
        return next(enough, fewest)

    @property
    def _spec(self) -> str:
        return f",.{self._decimals}f" if self._decimals <= _MOST_DECIMALS else ".3g"
