"""An estimate with its interval, put into words with no more digits than it deserves."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from nbpilot_server.analyses.inference import phrases
from nbpilot_server.analyses.inference.figures import POINTS, Interval, Number


@dataclass(frozen=True)
class Figure:
    """`row` is an expression for the kernel's row, and the rest is what that holds.

    A difference in a rate is held as a share, and told in percentage points.
    """

    row: str
    is_rate: bool
    unit: str
    value: float
    error: float
    low: float
    high: float
    p: float
    df: float

    @classmethod
    def of(
        cls, frame: str, kept: Mapping[str, Any], place: int, is_rate: bool, unit: str
    ) -> "Figure | None":
        """From a kept table of intervals. None where its row has gaps."""
        row = dict(zip(kept["columns"], kept["data"][place], strict=True))
        return None if None in row.values() else cls(f"{frame}.iloc[{place}]", is_rate, unit, **row)

    @property
    def is_clear(self) -> bool:
        return self.p < phrases.SIGNIFICANT

    @property
    def interval(self) -> Interval:
        value, low, high = (
            self.scaled(Number(f'{self.row}["{part}"]', getattr(self, part)))
            for part in ("value", "low", "high")
        )
        return Interval(value, low, high, POINTS if self.is_rate else self.unit)

    def scaled(self, number: Number) -> Number:
        return number.times(100**self.is_rate)

    def amount(self) -> str:
        return self.interval.point("+")

    def stated(self, with_p: bool = True) -> str:
        p = phrases.p_value(f'{self.row}["p"]', self.p)
        return self.interval.stated(p * with_p, sign="+")

    def departs_from(self, other: "Figure") -> bool:
        """By more than noise, and by enough to matter. The noise is Hausman's."""
        noise = max(other.error, math.sqrt(abs(self.error**2 - other.error**2)))
        return abs(self.value - other.value) > max(2 * noise, abs(other.value) / 10)

    def opposes(self, other: "Figure") -> bool:
        """Whether it points the other way, by more than rounding and noise."""
        is_visible = self._is_visible and other._is_visible
        return is_visible and self.value * other.value < 0 and self.departs_from(other)

    @property
    def _is_visible(self) -> bool:
        return bool(round(self.interval.estimate.known, self.interval.places))
