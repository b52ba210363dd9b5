"""Change over time, of what the question names."""

import textwrap
from collections.abc import Iterator
from typing import Any

from nbpilot_protocols import markdown, units
from nbpilot_protocols.actions import Action
from nbpilot_server import roles
from nbpilot_server.analyses.explore.answer import Answer, Rows
from nbpilot_server.analyses.explore.finding import (
    Finding,
    change_unit,
    estimate,
    group_label,
    with_interval,
)
from nbpilot_server.analyses.explore.periods import Period, Span
from nbpilot_server.analyses.explore.question import Question
from nbpilot_server.analyses.explore.survey import FEWEST_PERIODS
from nbpilot_server.analyses.inference.phrases import SIGNIFICANT, p_value
from nbpilot_server.analyses.presenting import axis_label, table
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import caption, cell, check, say, value

_MOST_LINES = 6
STRAIGHT = 0.8
"""A line that explains this much is plain to the eye, whatever the test says."""
DRIFT = "with so few independent periods a trend cannot be told from a chance drift"
_SEASONS = {"month": ("%B", 24), "quarter": ("Q%q", 12), "day": ("%A", 28)}


def define_trend(period: Period) -> list[Action]:
    kind = Source('"int64"' if period.frequency else "float")
    return cell("explore/trend_function", kind=kind, fewest=FEWEST_PERIODS)


def plotted(table: str, period: Period) -> Source:
    return Source(table + ".to_timestamp()" * bool(period.frequency))


def slopes_check(slopes: str, series: str, period: Period) -> str:
    """`slopes` has a row for each column of `series`. An empty period still takes up its time."""
    time = "line.index.asi8" if period.frequency else "line.index.to_numpy(float)"
    return check(
        f"all(np.isclose(slope, np.cov({time}, line)[0, 1] / np.var({time}, ddof=1)) "
        f'for name, slope in {slopes}["slope"].dropna().head({_MOST_LINES}).items() '
        f"for line in [{series}[name].dropna()])",
        f"The slopes over time, up to the first {_MOST_LINES}, match a second computation.",
    )


def slope_words(row: str, fit: dict[str, Any], period: Period, unit: str, scale: int = 1) -> str:
    slope, low, high = with_interval(row, "slope", fit, unit, scale)
    return f"{slope} per {period.name}, 95% interval {low} to {high}"


def _way(fit: dict[str, Any]) -> str:
    if fit["p"] is None:
        return "not tested"
    return "no clear trend" if fit["p"] >= SIGNIFICANT else "rises" if fit["slope"] > 0 else "falls"


class Trend(Answer):
    id, title, table = "trend", "Follow it over time", "trend"
    why = "Neighbouring periods resemble each other, which makes a chance drift look like a trend."
    keeps = ("slopes", "cycle")

    def __init__(self, rows: Rows, question: Question, span: Span) -> None:
        super().__init__(rows, question)
        self.span = span
        self.is_mix = self.yes is None and not roles.is_amount(self.subject)
        self.split = question.subject if self.is_mix else question.by
        """The column whose values each get a line."""

    def work(self) -> Iterator[Action]:
        period = self.span.period
        quantity = "share of rows" if self.is_mix else self.axis_label
        yield from cell(
            "explore/trend_periods",
            "mix" if self.is_mix else "groups" if self.split else "one",
            self.split and "legend",
            self._is_share and "shares",
            period=self.span.periods,
            y=self.y,
            x=self.column(self.split or self.subject.name),
            plotted=plotted("shown", period),
            most=_MOST_LINES,
            quantity=quantity,
            label=self.split[:40],
            clock=self.question.clock[:40],
            axis=textwrap.fill(
                quantity if self._is_share else axis_label(self.subject, quantity), 26
            ),
        )
        each = f", with a line for each {markdown.code(self.split)}" * bool(self.split)
        yield caption(
            f"The {'share of rows' if self.is_mix else self.quantity} in each {period.name}{each}.",
            of="chart",
            part="answer",
        )
        yield from self.save("periods", self.question.columns)
        yield say(
            "The trend is the slope of a straight line through the periods, with its interval",
            "widened for neighbours that move together.",
            part="method",
        )
        yield from define_trend(period)
        yield from cell("explore/trend_fit")

    def further_work(self) -> Iterator[Action]:
        if self._season:
            yield from cell("explore/season", season=self._season)
        if self.split:
            fits = list(self.facts.frame("slopes").values())[:_MOST_LINES]
            split, period = markdown.code(self.split), self.span.period.name
            headings = [split, "Trend", f"Change per {period}", "95% interval"]
            rows = (self._row(place, fit) for place, fit in enumerate(fits))
            lead = f"The trend of each {split} in the chart."
            yield say(f"{lead}\n\n{table(headings, rows, labels=2)}", part="findings")

    def _row(self, place: int, fit: dict[str, Any]) -> list[str]:
        name = value(f"slopes.index[{place}]", "code")
        if fit["p"] is None:
            return [name, _way(fit), "", ""]
        slope, low, high = with_interval(f"slopes.iloc[{place}]", "slope", fit, *self._scale)
        return [name, _way(fit), slope, f"{low} to {high}"]

    @property
    def _is_share(self) -> bool:
        return not roles.is_amount(self.subject)

    @property
    def _scale(self) -> tuple[str, int]:
        """The unit of a change, and what to multiply by."""
        return (units.POINTS, 100) if self._is_share else (change_unit(self.subject), 1)

    @property
    def _season(self) -> str:
        season, fewest = _SEASONS.get(self.span.period.name, ("", 0))
        fit = next(iter(self.facts.frame("slopes").values()))
        return (
            season if not self.split and fit["periods"] >= fewest and fit["p"] is not None else ""
        )

    def acceptance(self) -> list[str]:
        values = f"{self.y}.where({self.x} == name)" if self.question.by else self.y
        means = self.span.means(f"{values}.eq(name)" if self.is_mix else values)
        lines = f"{self.column(self.split)}.nunique()" if self.split else "1"
        return [
            check(
                f"all(np.allclose(line.dropna(), {means}.dropna()) "
                f"for name, line in periods.iloc[:, :{_MOST_LINES}].items())",
                "Each period's figure in the chart matches a second computation.",
            ),
            check(
                f"periods.index[0] == {self.span.periods}.min() and periods.shape[1] == {lines}",
                "The periods start with the earliest row's, and there is a series for each group.",
            ),
            slopes_check("slopes", "periods", self.span.period),
            self.is_saved("periods"),
        ]

    def findings(self) -> Iterator[Finding]:
        fits = list(self.facts.frame("slopes").values())[:_MOST_LINES]
        quantity = "share of rows" if self.is_mix else self.quantity
        clock = markdown.code(self.question.clock)
        lead = f"The {quantity} per {self.span.period.name} (by {clock})"
        if not self.split:
            yield self._line(lead, 0, fits[0])
        else:
            yield self._lines(lead)
            for place, fit in enumerate(fits):
                column = self.facts.loaded.columns[self.split]
                yield self._line(
                    f"For {group_label(column, f'slopes.index[{place}]')} it", place, fit
                )
        if self._season and (self.facts["cycle"]["explained"] or 0) >= 0.3:
            high, low = (value(f'cycle["{end}"]') for end in ("high", "low"))
            explained = value('cycle["explained"]', ".0%")
            yield Finding(
                f"It is seasonal, highest in {high} and lowest in {low}: the season accounts for "
                f"{explained} of the variance around the line.",
                1,
                advice="Compare each period with the same season before, not with its neighbour.",
            )

    def _lines(self, lead: str) -> Finding:
        rising, falling = (
            value(f"({t}).sum()") for t in ('slopes["low"] > 0', 'slopes["high"] < 0')
        )
        text = (
            f"{lead} clearly rises for {rising} and falls for {falling} of the "
            f"{value('len(slopes)')} values of {markdown.code(self.split)}."
            + f" The {_MOST_LINES} with the most rows are shown."
            * (self.facts["slopes"]["shape"][0] > _MOST_LINES)
        )
        trust = "Each line is tested on its own, so one in twenty can show a trend by chance."
        return Finding(text, 1, trust)

    def _line(self, subject: str, place: int, fit: dict[str, Any]) -> Finding:
        series, row = f"periods.iloc[:, {place}].dropna()", f"slopes.iloc[{place}]"
        first, last = (
            f"{self.figure(f'{series}.iloc[{end}]')} in {self._when(f'{series}.index[{end}]')}"
            for end in (0, -1)
        )
        text = f"{subject} goes from {first} to {last}"
        if fit["periods"] == 1:
            text = f"{subject} is {first}, its only period"
        elif not self.split and fit.get("peak") not in (fit.get("first"), fit.get("last")):
            peak = self.figure(f"{series}.max()")
            text += f", with a peak of {peak} in {self._when(f'{series}.idxmax()')}"
        if fit["p"] is None:
            return Finding(
                f"{text}. There are too few periods or changes to test a trend.",
                1,
                is_detail=bool(self.split),
            )
        evidence = slope_words(row, fit, self.span.period, *self._scale)
        evidence += ", " + p_value(f'{row}["p"]', fit["p"])
        way = "**rises**" if fit["slope"] > 0 else "**falls**"
        verdict = f"Overall it {way}" if fit["p"] < SIGNIFICANT else "There is **no clear trend**"
        if fit["p"] < SIGNIFICANT and (fit.get("last", 0) - fit.get("first", 0)) * fit["slope"] < 0:
            verdict = f"Those ends are not typical: overall it {way}"
        elif fit["p"] >= SIGNIFICANT and fit["fit"] >= STRAIGHT:
            verdict = f"It moves steadily {'up' if fit['slope'] > 0 else 'down'}, but {DRIFT}"
        name, level = (self.split, f"{row}.name") if self.split else (self.question.clock, "")
        return Finding(
            f"{text}. {verdict} ({evidence}).",
            1,
            "The trend describes the past and is no forecast, and a single period may rest on few "
            "rows.",
            estimate=estimate(name, "coefficient", row, "slope", level),
            is_detail=bool(self.split),
        )

    def _when(self, expression: str) -> str:
        if label := self.span.period.label:
            return value(f"{expression}.strftime({literal(label)})")
        return value(expression, ".10g")
