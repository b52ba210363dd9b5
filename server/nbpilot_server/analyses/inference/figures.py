"""Estimates in words, with the digits that their intervals deserve.

A figure is rounded to the second digit of its margin of error. It gets more digits only where it
would otherwise read as something that it is not: the end of an interval as no effect, or 99.97% as
all of them.
"""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace

from nbpilot_protocols import units
from nbpilot_server.analyses.presenting import is_money
from nbpilot_server.analyses.step import value

POINTS = "percentage points"
_MOST_DECIMALS = 8
_NOISE = 7
"""So many decimals past those shown, a gap is only the arithmetic's."""


def places_for(margin: float) -> int:
    """The decimals that give a margin of error two digits. One in the hundreds keeps all three."""
    # A margin of 0.1 may come as 0.0999…, by how a library happens to sum.
    places = 1 - math.floor(math.log10(margin) + 1e-9) if 0 < margin < math.inf else 1
    return 0 if places == -1 else places


def unit_of_change(unit: str) -> str:
    return POINTS if unit == "%" else unit


@dataclass(frozen=True)
class Number:
    """An expression for the kernel, and what it came to."""

    expression: str
    known: float

    def times(self, factor: float) -> "Number":
        if factor == 1:
            return self
        return Number(f"{factor:.12g} * ({self.expression})", factor * self.known)

    def shown(
        self, places: int, unit: str = "", *, unlike: Collection[float] = (), sign: str = ""
    ) -> str:
        """Its placeholder. It never rounds to a number that it is `unlike`."""
        if math.isinf(self.known):
            return "infinity"
        places += places == 1 and is_money(unit)
        for mark in unlike:
            if abs(self.known - mark) > 10.0 ** -(places + _NOISE):
                while round(self.known, places) == mark:
                    places += 1
        if unit == POINTS:
            return f"{self.shown(places, sign=sign)} {POINTS}"
        expression = f"round({self.expression}, {places})" if places < 0 else self.expression
        spec = f",.{max(places, 0)}f"
        if abs(self.known) >= 1e15 or (places > _MOST_DECIMALS and abs(self.known) < 1e-6):
            spec = ".3g"
        return value(expression, sign * bool(round(self.known, places)) + spec, unit)

    def percent(self, places: int = 0) -> str:
        """Of a share."""
        return self.times(100).shown(places, "%", unlike=(0, 100))

    def ratio(self) -> str:
        """Of one that has no interval beside it."""
        return self.shown(2 if 0.1 <= self.known < 10 else places_for(self.known), unlike=(0, 1))


@dataclass(frozen=True)
class Interval:
    """A difference or a ratio, with its 95% interval."""

    estimate: Number
    low: Number
    high: Number
    unit: str = ""
    is_ratio: bool = False
    fewest_places: int | None = None

    @property
    def places(self) -> int:
        places = places_for((self.high.known - self.low.known) / 2)
        places = places if self.fewest_places is None else max(places, self.fewest_places)
        if self.is_ratio and self.high.known < 10:
            return max(places, 2)
        return places + (places == 1 and is_money(self.unit))

    @property
    def is_clear(self) -> bool:
        """Whether it excludes no effect."""
        return not self.low.known <= self.is_ratio <= self.high.known

    def point(self, sign: str = "") -> str:
        return self.like(self.estimate, sign)

    def like(self, other: Number, sign: str = "") -> str:
        """Another estimate of the same thing, written in the same way."""
        if self.is_ratio:
            return other.shown(self._places_of(other), unlike=[0])
        return other.shown(self.places, self.unit, sign=sign)

    def ends(self, sign: str = "") -> str:
        """A symbol stands with each of them, and a word only with the estimate."""
        unit = "" if " " in units.with_unit("0", self.unit) else self.unit
        low, high = (
            end.shown(self._places_of(end), unit, unlike={0, self.is_ratio}, sign=sign)
            for end in (self.low, self.high)
        )
        return f"{low} to {high}"

    def stated(self, *notes: str, sign: str = "", label: str = "95% interval ") -> str:
        ends = label + self.ends(sign * (self.low.known < 0))
        return f"{self.point(sign)} ({', '.join(filter(None, [ends, *notes]))})"

    def bare(self) -> "Interval":
        """For a table whose heading has the unit."""
        return replace(self, unit="")

    def _places_of(self, number: Number) -> int:
        """Where a ratio may be ten times what it seems, each figure has digits for its own size."""
        if self.is_ratio and self.high.known > 10 * self.low.known:
            return places_for(number.known)
        return self.places
