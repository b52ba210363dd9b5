"""Every decision about the calendar and the models, from the spec and what the steps have kept."""

import math
from functools import cached_property
from typing import Any

from nbpilot_protocols import units
from nbpilot_protocols.actions import Part
from nbpilot_protocols.specs import Forecast
from nbpilot_protocols.specs.base import Period
from nbpilot_server.analyses.clock import Clock
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.forecast import columns
from nbpilot_server.analyses.omissions import APART, PARTLY, Need
from nbpilot_server.analyses.selection import Selection
from nbpilot_server.analyses.step import Step, value
from nbpilot_server.analyses.wording import count
from nbpilot_server.errors import Unanswerable

PER_YEAR: dict[Period, float] = {
    "hour": 8766,
    "day": 365.25,
    "week": 52.18,
    "month": 12,
    "quarter": 4,
    "year": 1,
}
FEWEST_PERIODS = 6
MOST_AHEAD = 800
MOST_VALUES = 10_000_000
_FEWEST_POOLED = 10
_USUAL_HORIZON = {"hour": 48, "day": 28, "week": 13, "month": 12, "quarter": 4, "year": 5}
_LABELS = {"month": "%b %Y", "quarter": "%Y Q%q", "year": "%Y"}


def days_in(period: Period) -> float:
    return 365.25 / PER_YEAR[period]


class Plan:
    def __init__(self, facts: Facts[Forecast]) -> None:
        self.facts, self.spec = facts, facts.spec
        self.aggregate = self.spec.aggregate or "sum"
        self.keys = [
            *self.spec.series,
            *[columns.names_go_to(self.spec)] * bool(self.spec.more_targets),
        ]
        used = columns.columns_of(self.spec)
        labels = [each for each in columns.keys_in(facts.loaded) if each not in used]
        self.splitters = labels[:8]
        """Columns that may tell apart the rows of one time."""
        self.selection = Selection(facts, [*used, *self.splitters], needs=self._needs())

    def _needs(self) -> list[Need]:
        """With `known` columns, the rows that give their future have no target."""
        spec, targets = self.spec, columns.targets(self.spec)
        times, series = [*filter(None, [spec.time]), *spec.time_parts], Need(spec.series, APART)
        if len(targets) > 1:
            return [Need(times), Need(targets, PARTLY, is_vital=False), series]
        if spec.known:
            return [Need(times), Need(targets, "no part of the history", is_vital=False), series]
        return [Need([*times, *targets]), series]

    @cached_property
    def clock(self) -> Clock:
        found = columns.clock_of(self.spec, self.facts.loaded)
        assert found, "the spec is resolved"
        return found

    @property
    def unit(self) -> str:
        """That of the values, if all have the same."""
        found = {units.unit_of(self.facts.loaded.columns[n]) for n in columns.targets(self.spec)}
        return found.pop() if len(found) == 1 and self.aggregate != "count" else ""

    # Once `spacing` is kept.

    @property
    def spacing(self) -> dict[str, Any]:
        return dict(self.facts["spacing"])

    @property
    def is_stacked(self) -> bool:
        """Whether the rows are several series that the spec does not tell apart."""
        found = self.spacing
        is_even = found["split_by"] or found["usual_rows"] > 0.7
        return bool(found["repeated"] > 0.5 and found["regular"] > 0.6 and is_even)

    @property
    def has_events(self) -> bool:
        """Whether rows are things that happened, and not a record of each period."""
        is_uneven = self.spacing["regular"] < 0.6 and self.clock.is_dated
        is_uneven = is_uneven and self.finest in ("hour", "day")
        has_many = self.spacing["repeated"] > 0.1 and not self.is_stacked
        return is_uneven or has_many or self.aggregate == "count"

    @property
    def finest(self) -> Period:
        """Of dates: the shortest period that they tell apart."""
        gap = self.spacing["gap"] if self.spacing["regular"] > 0.6 else self.spacing["least_gap"]
        fitting = [each for each in PER_YEAR if days_in(each) <= 1.12 * gap] or ["hour"]
        return min(fitting[-1], self.clock.unit or "hour", key=PER_YEAR.__getitem__)

    @cached_property
    def interval(self) -> Period | None:
        """None for numbers that stand for no known period."""
        spec = self.spec
        own = self.finest if self.clock.is_dated else self._numbered_interval()
        if spec.interval and own and PER_YEAR[spec.interval] > PER_YEAR[own]:
            raise Unanswerable(
                f"The data is by {own}, so it cannot be forecast by {spec.interval}."
            )
        if not self.clock.is_dated:
            if own and spec.interval not in (None, own):
                raise Unanswerable(f"To join {own}s into {spec.interval}s, the data needs dates.")
            return own or spec.interval or spec.unit
        if spec.interval:
            return spec.interval
        ahead = (spec.horizon or 1) * days_in(spec.unit) if spec.unit else 0
        usable = [each for each in PER_YEAR if PER_YEAR[each] <= PER_YEAR[own or "hour"]]
        usable = [each for each in usable if ahead / days_in(each) <= MOST_AHEAD] or ["year"]
        if not self.has_events:
            return usable[0]
        longest = days_in(spec.unit or "month")
        enough = 12 if spec.unit else 24
        ample = [
            each for each in usable if days_in(each) <= min(longest, self.spacing["span"] / enough)
        ]
        return ample[-1] if ample else usable[0]

    def _numbered_interval(self) -> Period | None:
        """R writes weeks and days as shares of a year."""
        if self.clock.unit != "year" or self.spacing["step"] >= 1:
            return self.clock.unit
        near = (each for each, n in PER_YEAR.items() if abs(n * self.spacing["step"] - 1) < 0.02)
        return next(near, None)

    # Once `layout` is kept.

    @property
    def stride(self) -> int:
        """How many intervals lie between two periods: 2 for a fortnight."""
        if not self.clock.is_dated:
            return max(1, round(self.spacing["step"])) if self.clock.unit else 1
        return (
            1
            if self.has_events or self.interval == "hour"
            else int(self.facts["layout"]["stride"]) or 1
        )

    @cached_property
    def open(self) -> dict[str, list[int]]:
        """The weekdays and the hours that have lately had rows, where some have not."""
        found, span = self.facts["layout"], self.spacing["span"]
        if not self.clock.is_dated or self.interval not in ("day", "hour") or self.stride > 1:
            return {}
        slots = (
            {"day_of_week": found["weekdays"]} if len(found["weekdays"]) < 7 and span >= 20 else {}
        )
        if self.interval == "hour" and len(found["hours"]) < 24 and span >= 3:
            slots["hour"] = found["hours"]
        return slots if found["periods"] >= 3 * math.prod(map(len, slots.values())) else {}

    @property
    def noun(self) -> str:
        if self.interval and self.stride > 1:
            return f"{self.stride}-{self.interval} period"
        if self.open:
            is_week = self.open == {"day_of_week": [0, 1, 2, 3, 4]} and self.interval == "day"
            return "business day" if is_week else f"open {self.interval}"
        return self.interval or "period"

    def periods(self, number: int) -> str:
        return count(number, self.noun)

    def label(self, position: int | str) -> str:
        """The placeholder for a period of `calendar`."""
        if not self.clock.is_dated:
            number = value(f"str(round(times[{position}], 3))")
            return number if self.clock.unit == "year" else f"{self.interval or 'period'} {number}"
        if self.interval in _LABELS:
            return value(f'calendar[{position}].strftime("{_LABELS[self.interval]}")')
        form = "%Y-%m-%d %H:%M" if self.interval == "hour" else "%Y-%m-%d"
        return "the week of " * (self.interval == "week") + value(
            f'times[{position}].strftime("{form}")'
        )

    def usual_horizon(self, periods: int) -> int:
        return max(1, min(_USUAL_HORIZON.get(self.interval or "", 10) // self.stride, periods // 2))

    # Once `gaps` is kept.

    @property
    def gaps_are_zero(self) -> bool:
        """Only where a period with nothing in it is likely, and would have left no row."""
        found = self.facts["gaps"]
        if self.spec.gaps or self.aggregate == "mean":
            return self.spec.gaps == "zero"
        if self.has_events:
            return bool(found["rows"] <= 10 or found["smallest"] < 0.1)
        is_sparse = found["share"] > 0.35 and self.interval != "year"
        is_small = found["smallest"] < 0.3 and found["share"] > 0.03 and found["rows"] <= 3
        return not found["has_zeros"] and (is_small or is_sparse)

    @property
    def is_staggered(self) -> bool:
        """Whether series end at all sorts of times, so that each goes on from its own end."""
        is_free = not (self.gaps_are_zero or self.spec.until or self.spec.known)
        return is_free and bool(self.facts["gaps"]["current"] < 0.5)

    # Once `shape` is kept.

    @property
    def length(self) -> int:
        return int(self.facts["shape"]["periods"])

    @property
    def joins_rows(self) -> bool:
        """Whether some period's figure comes from several rows."""
        found = self.facts["shape"]
        return bool(found["rows"] > found["values"] - found["filled"])

    @property
    def horizon(self) -> int:
        return int(self.facts["gaps"]["ahead"])

    @property
    def series(self) -> int:
        return int(self.facts["shape"]["series"])

    @property
    def has_overall(self) -> bool:
        """Whether the series are parts of one whole."""
        keys = [self.facts.loaded.columns[name] for name in self.spec.series]
        is_apart = self.spec.more_targets or self.is_staggered or any(map(columns.has_total, keys))
        return self.series > 1 and self.aggregate != "mean" and not is_apart

    @property
    def is_whole(self) -> bool:
        """Whether one series, the last column of `values`, stands for all."""
        return self.has_overall or self.series == 1

    @property
    def comparable(self) -> int:
        """How far back the periods lie that the horizon is compared with: whole seasons."""
        longest = round(max(self.seasons.values(), default=1))
        return longest * math.ceil(self.horizon / longest)

    @property
    def is_pooled(self) -> bool:
        return self.series >= _FEWEST_POOLED

    @cached_property
    def cycles(self) -> dict[str, float]:
        """The seasons that the calendar has, in periods."""
        if not self.interval:
            step = self.spacing["step"]
            length = 1 / step if step < 0.6 else self.facts["shape"].get("season")
            return {f"{round(length)}-period": round(length, 2)} if length else {}
        hours = len(self.open.get("hour", range(24))) if self.interval == "hour" else 1
        days = len(self.open.get("day_of_week", range(7)))
        lengths: dict[str, float] = {"yearly": PER_YEAR[self.interval]}
        if self.interval == "hour":
            lengths = {"daily": hours, "weekly": hours * days}
        elif self.interval == "day":
            lengths = {"weekly": days, "yearly": 365.25 * days / 7}
        lengths = {name: round(length / self.stride, 2) for name, length in lengths.items()}
        return {name: n for name, n in lengths.items() if n >= 20 or (n >= 2 and n % 1 == 0)}

    @property
    def seasons(self) -> dict[str, float]:
        """Those that the history is long enough to show."""
        return {name: n for name, n in self.cycles.items() if self.length >= 1.2 * n and n <= 400}

    @property
    def naive_lag(self) -> int:
        return round(max((n for n in self.seasons.values() if n < 200), default=1))

    @property
    def window(self) -> int:
        longest = max(self.seasons.values(), default=1)
        return min(self.length, max(round(min(5 * longest, 800)), 180, min(2 * self.horizon, 800)))

    @property
    def pace(self) -> int:
        if self.interval:
            return max(1, round(min(PER_YEAR[self.interval] / self.stride, 365)))
        return round(min(max(*self.cycles.values(), 1, self.length / 50), 365))

    @property
    def origins(self) -> list[int]:
        """How many periods each trial sees. A panel needs few trials, so they can be recent."""
        seasons = [n for n in self.seasons.values() if 2 * n <= self.length * 0.75]
        least = max(4, self.length // 2, *(round(1.5 * n) for n in seasons))
        reach = max(self.horizon, self.naive_lag, 4) * min(1.5 + 15 / self.series, 5)
        first = max(least, self.length - round(reach))
        trials = min(
            max(2_000_000 // (self.series * (self.window + self.horizon)), 4),
            12 if self.is_pooled else 24,
        )
        last = self.length - 1
        return sorted({round(first + (last - first) * n / (trials - 1)) for n in range(trials)})


class ForecastStep(Step):
    is_essential = True
    part: Part | None = "notebook"

    def __init__(self, facts: Facts[Forecast], plan: Plan) -> None:
        super().__init__(facts)
        self.plan, self.spec = plan, facts.spec
