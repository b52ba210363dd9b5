"""Change over time: of what the question names, or else of every number."""

from collections.abc import Iterator
from typing import Any

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server import roles
from nbpilot_server.analyses.explore.answer import Answer, Rows
from nbpilot_server.analyses.explore.finding import Finding, estimate, group_label, located
from nbpilot_server.analyses.explore.periods import Period, Span
from nbpilot_server.analyses.explore.question import Question
from nbpilot_server.analyses.explore.survey import FEWEST_PERIODS, Survey, Surveying
from nbpilot_server.analyses.inference.phrases import SIGNIFICANT, p_value
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import cell, say, value

_MOST_LINES = 6
_MOST_SCANNED = 200
_SEASONS = {"month": ("%B", 24), "quarter": ("Q%q", 12), "day": ("%A", 28)}


def _function(period: Period) -> list[Action]:
    kind = Source('"int64"' if period.frequency else "float")
    return cell("explore/trend_function", kind=kind, fewest=FEWEST_PERIODS)


def _plotted(table: str, period: Period) -> Source:
    return Source(table + ".to_timestamp()" * bool(period.frequency))


def _slopes_check(slopes: str, series: str, period: Period) -> str:
    """`slopes` has a row for each column of `series`. An empty period still takes up its time."""
    time = "line.index.asi8" if period.frequency else "line.index.to_numpy(float)"
    return (
        f"all(np.isclose(slope, np.cov({time}, line)[0, 1] / np.var({time}, ddof=1)) "
        f'for name, slope in {slopes}["slope"].dropna().head({_MOST_LINES}).items() '
        f"for line in [{series}[name].dropna()])"
    )


def _slope(row: str, period: Period, is_share: bool = False) -> str:
    slope, low, high = (
        value(f'{"100 * " * is_share}{row}["{key}"]') for key in ("slope", "low", "high")
    )
    return f"{slope}{' points' * is_share} per {period.name}, 95% interval {low} to {high}"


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
            period=self.span.periods,
            y=self.y,
            x=self.column(self.split or self.subject.name),
            plotted=_plotted("shown", period),
            most=_MOST_LINES,
            quantity=quantity,
            label=self.split[:40],
            clock=self.question.clock[:40],
            title=f"{quantity[0].upper()}{quantity[1:]} per {period.name}",
        )
        yield from self.save("periods", self.question.columns)
        yield from _function(period)
        yield from cell("explore/trend_fit")

    def further_work(self) -> Iterator[Action]:
        if self._season:
            yield from cell("explore/season", season=self._season)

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
            f"all(np.allclose(line.dropna(), {means}.dropna()) "
            f"for name, line in periods.iloc[:, :{_MOST_LINES}].items())",
            f"periods.index[0] == {self.span.periods}.min() and periods.shape[1] == {lines}",
            _slopes_check("slopes", "periods", self.span.period),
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
        text = f"{lead} is followed for each {markdown.code(self.split)}."
        if self.facts["slopes"]["shape"][0] > _MOST_LINES:
            rising, falling = (
                value(f"({t}).sum()") for t in ('slopes["low"] > 0', 'slopes["high"] < 0')
            )
            text += (
                f" Of its {value('len(slopes)')} values, it clearly rises for {rising} and falls "
                f"for {falling}. These are the {_MOST_LINES} with the most rows."
            )
        trust = "Each line is tested on its own, so one in twenty can show a trend by chance."
        return Finding(text, 1, trust)

    def _line(self, subject: str, place: int, fit: dict[str, Any]) -> Finding:
        series, row = f"periods.iloc[:, {place}].dropna()", f"slopes.iloc[{place}]"
        first, last = (
            f"{self.amount(f'{series}.iloc[{end}]')} in {self._when(f'{series}.index[{end}]')}"
            for end in (0, -1)
        )
        text = f"{subject} goes from {first} to {last}"
        if fit["periods"] == 1:
            text = f"{subject} is {first}, its only period"
        elif not self.split:
            peak = self.amount(f"{series}.max()")
            text += f", with a peak of {peak} in {self._when(f'{series}.idxmax()')}"
        if fit["p"] is None:
            return Finding(f"{text}. There are too few periods or changes to test a trend.", 1)
        evidence = _slope(row, self.span.period, not roles.is_amount(self.subject))
        evidence += ", " + p_value(f'{row}["p"]', fit["p"])
        way = "**rises**" if fit["slope"] > 0 else "**falls**"
        verdict = f"Overall it {way}" if fit["p"] < SIGNIFICANT else "There is **no clear trend**"
        name, level = (self.split, f"{row}.name") if self.split else (self.question.clock, "")
        return Finding(
            f"{text}. {verdict} ({evidence}).",
            1,
            "The slope is that of a straight line through the periods, with its interval widened "
            "for neighbours that move together. It describes the past and is no forecast, and a "
            "single period may rest on few rows.",
            estimate=estimate(name, "coefficient", row, "slope", level),
        )

    def _when(self, expression: str) -> str:
        if label := self.span.period.label:
            return value(f"{expression}.strftime({literal(label)})")
        return value(expression, ".10g")


class Trends(Surveying):
    id, title, topic = "trends", "Look for trends", "trend"
    why = "What drifts over time makes old rows a poor guide to new ones."
    keeps = ("trends",)

    def __init__(self, survey: Survey, span: Span) -> None:
        super().__init__(survey)
        self.span = span

    def is_needed(self) -> bool:
        return self.survey.has_trends

    def work(self) -> Iterator[Action]:
        clock, count, period = self.survey.clock, len(self.survey.screen.numbers), self.span.period
        panels = min(3, count)
        which = "each number" if count <= _MOST_SCANNED else f"the first {_MOST_SCANNED} numbers"
        yield say(f"The mean of {which} per {period.name}, by {markdown.code(clock)}.")
        yield from _function(period)
        yield from cell(
            "explore/trends",
            period=self.span.periods,
            plotted=_plotted("means[name].dropna()", period),
            clock=clock[:40],
            names=Source("numbers" + f"[:{_MOST_SCANNED}]" * (count > _MOST_SCANNED)),
            panels=panels,
            size=(9, 1 + 1.5 * panels),
        )

    def acceptance(self) -> list[str]:
        if not self.survey.clock:
            return []
        means = self.span.means("data[name].astype(float)")
        return [
            f"all(np.allclose(means[name].dropna(), {means}.dropna()) for name in trends.index)",
            _slopes_check("trends", "means", self.span.period),
        ]

    def findings(self) -> Iterator[Finding]:
        fits, clock = self.facts.frame("trends"), markdown.code(self.survey.clock)
        clear = [name for name, fit in fits.items() if fit["adjusted p"] < SIGNIFICANT]
        if not fits:
            yield Finding(f"No number examined has enough periods of {clock} to test a trend.")
        elif not clear:
            yield Finding(
                f"No steady trend over {clock} is beyond chance in the numbers tried "
                f"({value('len(slopes)')}), allowing for how many they are."
            )
        for place, name in enumerate(clear[:3]):
            yield Finding(
                f"The mean of {markdown.code(name)} "
                f"{'rises' if fits[name]['slope'] > 0 else 'falls'} over {clock} "
                f"({_slope(located('trends', name), self.span.period)}).",
                (0.5 + 0.4 * fits[name]["fit"]) * 0.7**place,
                "Columns that both drift over time look related even if they are not."
                * (len(clear) > 1),
                f"Compare like periods, and test any model on the latest rows by {clock}.",
            )
