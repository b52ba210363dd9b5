"""An estimate with its interval, put into words with no more digits than it deserves."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from nbpilot_server.analyses.inference import phrases
from nbpilot_server.analyses.step import value

_MOST_DECIMALS = 8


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

    def amount(self, expression: str = "", signed: bool = True) -> str:
        """Its value, or another in the same units."""
        expression = expression or f'{self.row}["value"]'
        spec = self._spec if signed else self._spec.removeprefix("+")
        return value(self._scale + expression, spec) + " percentage points" * self.is_rate

    def stated(self, with_p: bool = True) -> str:
        p = ", " + phrases.p_value(f'{self.row}["p"]', self.p)
        return (
            f"{self.amount()} ({phrases.interval(self.row, self._spec, self._scale)}{p * with_p})"
        )

    def departs_from(self, other: "Figure") -> bool:
        """By more than noise, and by enough to matter. The noise is Hausman's."""
        noise = max(other.error, math.sqrt(abs(self.error**2 - other.error**2)))
        return abs(self.value - other.value) > max(2 * noise, abs(other.value) / 10)

    @property
    def _scale(self) -> str:
        return "100 * " * self.is_rate

    @property
    def _spec(self) -> str:
        """Two digits of the margin, and more if a figure would otherwise read as zero."""
        scale = 100 if self.is_rate else 1
        decimals = max(0, 1 - math.floor(math.log10(scale * (self.high - self.low) / 2 or 1)))
        sizes = [abs(scale * each) for each in (self.value, self.low, self.high) if each]
        while decimals <= _MOST_DECIMALS and not all(round(size, decimals) for size in sizes):
            decimals += 1
        return f"+,.{decimals}f" if decimals <= _MOST_DECIMALS else "+.3g"
