"""Change over time: of what the question names, or else of every number."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, NamedTuple

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_protocols.profile import ColumnProfile
from nbpilot_server.analyses.explore.answer import Answer
from nbpilot_server.analyses.explore.step import (
    SIGNIFICANT,
    Finding,
    Step,
    Work,
    located,
    p_value,
)
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import cell, say, section, value
from nbpilot_server.analyses.wording import names

_FEWEST_PERIODS = 5
_MOST_PERIODS = 150
_MOST_ASKED_PERIODS = 20_000
_MOST_LINES = 6
_MOST_SCANNED = 200


class Period(NamedTuple):
    name: str
    frequency: str = ""
    """For pandas. A clock that holds plain numbers has none."""
    seconds: float = 0
    label: str = ""


_DAY = 86_400
_PERIODS = [
    Period("second", "s", 1, "%Y-%m-%d %H:%M:%S"),
    Period("minute", "min", 60, "%Y-%m-%d %H:%M"),
    Period("hour", "h", 3600, "%Y-%m-%d %H:%M"),
    Period("day", "D", _DAY, "%Y-%m-%d"),
    Period("week", "W", 7 * _DAY, "the week to %Y-%m-%d"),
    Period("month", "MS", 30.44 * _DAY, "%B %Y"),
    Period("quarter", "QS", 91.31 * _DAY, "the quarter from %B %Y"),
    Period("year", "YS", 365.25 * _DAY, "%Y"),
]
_SEASONS = {"month": ("month_name", 24), "quarter": ("month_name", 12), "day": ("day_name", 28)}


def period_of(clock: ColumnProfile, asked: str = "") -> Period:
    """The one asked for, else the finest that is seldom empty and still fits a plot."""
    if clock.kind != "datetime":
        return Period("year" if clock.name.lower() in ("year", "yr") else "unit of time")
    first, last = (datetime.fromisoformat(str(end)) for end in (clock.min, clock.max))
    span = (last - first).total_seconds()
    for period in _PERIODS:
        if period.name == asked and span / period.seconds <= _MOST_ASKED_PERIODS:
            return period
    most = min(_MOST_PERIODS, 1.5 * clock.distinct)
    return next((p for p in _PERIODS if 0 < span / p.seconds <= most), _PERIODS[-1])


def _slope(row: str, period: Period, is_share: bool = False) -> str:
    slope, low, high = (
        value(f'{"100 * " * is_share}{row}["{key}"]') for key in ("slope", "low", "high")
    )
    return f"{slope}{' points' * is_share} per {period.name}, 95% interval {low} to {high}"


class Trend(Answer):
    title = "Follow it over time"
    why = "Neighbouring periods resemble each other, which makes a chance drift look like a trend."
    results = ("periods", "partial", "thin", "answer", "cycle")

    @property
    def period(self) -> Period:
        return period_of(self.facts.table.columns[self.ask.clock], self.ask.period)

    def work(self) -> Iterator[Action]:
        ask, period = self.ask, self.period
        aggregates = {"share": "mean()", "count": "size()", "sum": "sum(min_count=1)"}
        yield from self.cell(
            "trend_periods",
            **({"y": Source(f"rows[{literal(ask.clock)}]")} if ask.statistic == "count" else {}),
            periods=self.keeps[0],
            partial=self.variable("partial"),
            thin=self.variable("thin"),
            clock=ask.clock,
            clock_label=ask.clock[:40],
            frequency=period.frequency,
            aggregate=Source(aggregates.get(ask.statistic, f"{ask.statistic}()")),
            is_summed=ask.statistic in ("sum", "count"),
            most_lines=_MOST_LINES,
            title=f"{ask.axis_label[0].upper()}{ask.axis_label[1:]} per {period.name}",
        )

    def follow_ups(self) -> list[Work]:
        return [self._fit]

    def _fit(self) -> Iterator[Action]:
        count = self.facts.kept[self.keeps[0]]["shape"][0]
        season, fewest = _SEASONS.get(self.period.name, ("", 0))
        filled = [row for row in self.facts.series(self.keeps[0]).values() if row[0] is not None]
        if count >= _FEWEST_PERIODS:
            yield from cell(
                "explore/trend_function",
                frequency=self.period.frequency,
                fewest=_FEWEST_PERIODS,
            )
            yield from self.cell(
                "trend_fit",
                periods=self.keeps[0],
                cycle=self.variable("cycle"),
                season=Source(season if len(filled) >= fewest and not self.ask.by else ""),
            )

    def acceptance(self) -> list[str]:
        periods = self.keeps[0]
        return [f"{periods}.index.is_monotonic_increasing", f"{periods}.notna().any(axis=None)"]

    def findings(self) -> Iterator[Finding]:
        ask, periods, fits = self.ask, self.keeps[0], self.facts.frame(self.answer)
        lead = f"The {ask.quantity} per {self.period.name}{ask.scope}"
        if ask.by:
            shown = f"for each {names(ask.by)} (the {_MOST_LINES} largest groups at most)"
            yield Finding(f"{lead} is followed {shown}.", 1)
        for place in range(self.facts.kept[periods]["shape"][1]):
            fit = list(fits.values())[place] if fits else {}
            subject = f"For {value(f'{periods}.columns[{place}]', 'code')} it" if ask.by else lead
            yield self._line(subject, place, fit)
        if (self.facts.kept.get(cycle := self.variable("cycle"), {}).get("explained") or 0) >= 0.3:
            high, low = (value(f'{cycle}["{end}"]') for end in ("high", "low"))
            yield Finding(
                f"It is seasonal, highest in {high} and lowest in {low}: the season accounts for "
                f"{value(cycle + '[' + literal('explained') + ']', '.0%')} of the variance around "
                "the line.",
                1,
                advice="Compare each period with the same season before, not with its neighbour.",
            )
        if self.facts.kept.get(thin := self.variable("thin"), 1) < 0.8:
            yield Finding(
                f"The last {self.period.name} has only {value(thin, '.0%')} of the usual number of "
                "rows, so it may be incomplete.",
                1,
            )
        if self.facts.kept.get(self.variable("partial")):
            text = f"A {self.period.name} at either end that is only partly covered was left out."
            yield Finding(text, trust=text)

    def _line(self, subject: str, place: int, fit: dict[str, Any]) -> Finding:
        series = f"{self.keeps[0]}.iloc[:, {place}].dropna()"
        rows = self.facts.series(self.keeps[0]).values()
        if not (known := [row[place] for row in rows if row[place] is not None]):
            return Finding(f"{subject} has no whole period.", 1)
        first, last = (
            f"{self.amount(f'{series}.iloc[{end}]', known[end])} in "
            + self._when(f"{series}.index[{end}]")
            for end in (0, -1)
        )
        text = f"{subject} goes from {first} to {last}"
        if not self.ask.by:
            end, word = ("min", "low") if self.ask.lowest_first else ("max", "peak")
            extreme = self.amount(f"{series}.{end}()", (min if end == "min" else max)(known))
            text += f", with a {word} of {extreme} in {self._when(f'{series}.idx{end}()')}"
        if fit.get("p") is None:
            return Finding(f"{text}.", 1, "There are too few periods or changes to test a trend.")
        evidence = _slope(
            f"{self.answer}.iloc[{place}]", self.period, self.ask.statistic == "share"
        )
        evidence += ", " + p_value(f'{self.answer}["p"].iloc[{place}]', fit["p"])
        way = "**rises**" if fit["slope"] > 0 else "**falls**"
        verdict = f"Overall it {way}" if fit["p"] < SIGNIFICANT else "There is **no clear trend**"
        return Finding(
            f"{text}. {verdict} ({evidence}).",
            1,
            "The slope is that of a straight line, with its interval widened for neighbouring "
            "periods that move together. It describes the past and is no forecast.",
        )

    def _when(self, expression: str) -> str:
        if self.period.label:
            return value(f"{expression}.strftime({literal(self.period.label)})")
        return value(expression, ".10g")


class Trends(Step):
    id, title, topic = "trends", "Look for trends", "trend"
    why = "What drifts over time makes old rows a poor guide to new ones."
    keeps = ("trends",)

    @property
    def period(self) -> Period:
        return period_of(self.survey.columns[self.survey.clock])

    def is_needed(self) -> bool:
        survey = self.survey
        is_answered = any(ask.form == "trend" for ask in survey.reading.asks)
        has_time = survey.clock and survey.columns[survey.clock].distinct >= _FEWEST_PERIODS
        return survey.has_patterns and bool(has_time and survey.screen.numbers) and not is_answered

    def work(self) -> Iterator[Action]:
        clock, count = self.survey.clock, len(self.survey.screen.numbers)
        panels, frequency = min(3, count), self.period.frequency
        which = "each number" if count <= _MOST_SCANNED else f"the first {_MOST_SCANNED} numbers"
        yield section("Trends")
        yield say(f"The mean of {which} per {self.period.name}, by {markdown.code(clock)}.")
        yield from cell("explore/trend_function", frequency=frequency, fewest=_FEWEST_PERIODS)
        yield from cell(
            "explore/trends",
            clock=clock,
            clock_label=clock[:40],
            frequency=frequency,
            names=Source("numbers" if count <= _MOST_SCANNED else f"numbers[:{_MOST_SCANNED}]"),
            panels=panels,
            size=(9, 1 + 1.5 * panels),
        )

    def acceptance(self) -> list[str]:
        return ['trends["slope"].between(trends["low"], trends["high"]).all()']

    def findings(self) -> Iterator[Finding]:
        fits = self.facts.frame("trends")
        clear = [name for name, fit in fits.items() if fit["adjusted p"] < SIGNIFICANT]
        if not clear:
            yield Finding(
                "No number has a steady trend beyond chance, allowing for how many were tried."
            )
        for place, name in enumerate(clear[:3]):
            slope = _slope(located("trends", name), self.period)
            yield Finding(
                f"The mean of {markdown.code(name)} "
                f"{'rises' if fits[name]['slope'] > 0 else 'falls'} over "
                f"{markdown.code(self.survey.clock)} ({slope}).",
                (0.5 + 0.4 * fits[name]["fit"]) * 0.7**place,
                "Columns that both drift over time look related even if they are not."
                if len(clear) > 1
                else "",
                f"Compare like periods, and test any model on the latest rows by "
                f"{markdown.code(self.survey.clock)}.",
            )
