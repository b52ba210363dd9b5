"""Cuts time into periods that suit the rows at hand."""

from collections.abc import Callable, Iterator
from datetime import datetime
from typing import Any, NamedTuple

from nbpilot_protocols.actions import Action
from nbpilot_protocols.specs import Explore
from nbpilot_server.analyses.explore.finding import Finder, Finding
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import cell, check

_MOST_PERIODS = 150
_DAY = 86_400


class Period(NamedTuple):
    name: str
    frequency: str = ""
    """For `to_period`. A clock that holds plain numbers has none."""
    rule: str = ""
    """The same, for `resample`."""
    seconds: float = 0
    label: str = ""


_PERIODS = [
    Period("second", "s", "s", 1, "%Y-%m-%d %H:%M:%S"),
    Period("minute", "min", "min", 60, "%Y-%m-%d %H:%M"),
    Period("hour", "h", "h", 3600, "%Y-%m-%d %H:%M"),
    Period("day", "D", "D", _DAY, "%Y-%m-%d"),
    Period("week", "W", "W", 7 * _DAY, "the week to %Y-%m-%d"),
    Period("month", "M", "MS", 30.44 * _DAY, "%B %Y"),
    Period("quarter", "Q", "QS", 91.31 * _DAY, "Q%q %Y"),
    Period("year", "Y", "YS", 365.25 * _DAY, "%Y"),
]


class Span(Finder):
    id, title = "span", "See what time the rows cover"
    why = "A period must be long enough to hold rows, and short enough to show a change."
    keeps = ("span",)

    def __init__(
        self, facts: Facts[Explore], frame: str, clock: str, is_wanted: Callable[[], bool]
    ) -> None:
        super().__init__(facts)
        self.frame, self.clock, self.is_wanted = frame, clock, is_wanted

    def is_needed(self) -> bool:
        return self.is_wanted()

    def work(self) -> Iterator[Action]:
        yield from cell("explore/span", when=self.when)

    def acceptance(self) -> list[str]:
        when = self.when
        inside = f'{when}.dropna().between(span["min"], span["max"]).all()'
        return [check(inside, "Every row's time lies within the span that sets the periods.")]

    def findings(self) -> list[Finding]:
        return []

    @property
    def when(self) -> Source:
        """Periods have no time zone, so they go by the clock on the wall."""
        column = self.facts.loaded.columns.get(self.clock)
        is_zoned = column is not None and "," in column.dtype
        return Source(f"{self.frame}[{literal(self.clock)}]" + ".dt.tz_localize(None)" * is_zoned)

    @property
    def period(self) -> Period:
        """The finest that is seldom empty and still fits a plot."""
        clock = self.facts.loaded.columns[self.clock]
        if clock.kind != "datetime":
            return Period("year" if clock.name.lower() in ("year", "yr") else "unit of time")
        whole = {"min": clock.min, "max": clock.max, "nunique": clock.distinct}
        span: dict[str, Any] = self.facts.series("span") if self.has_run else whole
        if not span["nunique"]:
            return _PERIODS[-1]
        first, last = (datetime.fromisoformat(str(span[end])) for end in ("min", "max"))
        seconds, most = (last - first).total_seconds(), min(_MOST_PERIODS, 1.5 * span["nunique"])
        return next((p for p in _PERIODS if 0 < seconds / p.seconds <= most), _PERIODS[-1])

    @property
    def periods(self) -> Source:
        """Each row's period."""
        frequency = self.period.frequency
        return Source(self.when + f'.dt.to_period("{frequency}")' * bool(frequency))

    def means(self, values: str) -> str:
        """The mean per period by another route than `periods`, for a check."""
        rule = self.period.rule
        grouped = f'resample("{rule}")' if rule else "groupby(level=0)"
        return f"{values}.set_axis({self.when}).loc[lambda s: s.index.notna()].{grouped}.mean()"
