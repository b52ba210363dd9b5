"""The steps that only a search in time needs: its periods, and its trend and season."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.outliers import controls
from nbpilot_server.analyses.outliers.search import FEWEST_VALUES, SearchStep
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Work, cell, check, say, value
from nbpilot_server.analyses.wording import count, listing, names
from nbpilot_server.errors import Unanswerable

_FREQUENCIES = {"hour": "h", "day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}
_CYCLES = (4, 5, 7, 12, 24, 52)


class Periods(SearchStep):
    id = "periods"
    title = "Combine the rows of each period"
    why = "A period that the data covers only in part would read as a collapse."
    keeps = ("span",)
    part = "data"

    def is_needed(self) -> bool:
        return bool(self.spec.interval)

    def work(self) -> Iterator[Action]:
        search, time = self.search, self.spec.time or ""
        if not self.facts.table.columns[time].distinct:
            raise Unanswerable(f"No row has a value for {markdown.code(time)}.")
        calls = {"sum": "sum(min_count=1)", "mean": "mean()"}
        measures = {
            name: Source(f"grouped[{literal(name)}].{calls[how]}")
            for name, how in search.aggregates.items()
        }
        yield from cell(
            "outliers/periods",
            search.spellings and "respelt",
            respelt=list(search.spellings),
            spellings=search.spellings,
            source=search.selection.variable,
            moments=search.moments,
            time=time,
            frequency=self._frequency,
            keys=[*self.spec.series, Source("period")],
            by=[Source(f"periods[{literal(name)}]") for name in self.spec.series]
            or Source("np.zeros(len(periods))"),
            measures=measures | {search.size: Source("grouped.size()")},
            size=search.size,
        )

    def follow_ups(self) -> list[Work]:
        return [self._fill]

    def acceptance(self) -> list[str]:
        if not self.spec.interval:
            return []
        time, size = literal(self.spec.time), literal(self.search.size)
        ends = f'periods[{time}].dt.to_period("{self._frequency}").max().end_time'
        inside = f"moments.between(periods[{time}].min(), {ends})"
        start = f"periods[{time}].max()"
        criteria = [
            check(
                f"periods[{size}].sum() == {inside}.sum()",
                "The periods hold as many rows as are dated within them.",
            ),
            check(
                f"{ends} - moments.max() <= 1.15 * moments.sort_values().diff().max()"
                f" + 0.03 * ({ends} - {start})",
                "The last period judged outlasts the rows by little more than their longest pause.",
            ),
        ]
        for name, how in list(self.search.aggregates.items())[:5]:
            column = f"{self.search.selection.variable}[{literal(name)}][{inside}].astype(float)"
            made = f"periods[{literal(name)}].astype(float)"
            if how == "sum":
                test = f"np.isclose({made}.sum(), {column}.sum(), atol=1e-6 * {made}.abs().sum())"
                sentence = f"The periods' totals of {names([name])} add up to that of their rows."
            else:
                test = f"not {made}.max() > {column}.max() + 1e-9 * abs({column}.max())"
                sentence = f"No period's mean of {names([name])} is above the highest value."
            criteria.append(check(test, sentence))
        return criteria

    def basis(self) -> str:
        """A sentence on how the rows were combined."""
        ways = {"sum": "summed", "mean": "averaged"}
        made = listing(
            f"{names(chosen, 4)} {'is' if len(chosen) == 1 else 'are'} {words}"
            for how, words in ways.items()
            if (chosen := [name for name, own in self.search.aggregates.items() if own == how])
        )
        return f"For each {self.spec.interval}, {made or 'the rows are counted'}."

    def cut_short(self) -> str:
        """A sentence, if a period at either end was left out."""
        starts = self.facts["span"]["cut short"]
        if not starts:
            return ""
        width, unit = 16 if self.spec.interval == "hour" else 10, self.spec.interval
        shown = listing(value(f'span["cut short"][{i}][:{width}]') for i in range(len(starts)))
        shown = "from " * (unit != "day") + shown
        if len(starts) == 1:
            return f"The {unit} {shown} is not judged, as the data seems to cover only part of it."
        return f"The {unit}s {shown} are not judged, as the data seems to cover only part of them."

    def _fill(self) -> Iterator[Action]:
        search, span = self.search, self.facts["span"]
        if span["periods"] < FEWEST_VALUES:
            raise Unanswerable(
                f"The data covers {count(span['periods'], f'whole {self.spec.interval}')}, and it "
                f"takes {FEWEST_VALUES} to tell what is usual. Choose a shorter `interval`."
            )
        sums = [name for name, how in search.aggregates.items() if how == "sum"]
        # Where each period has its one row, a missing one is a gap in the record, and no zero.
        adds_up = span["rows in each"] > 1.5 and bool(sums or not self.spec.columns)
        # Where most periods are empty, an empty one is no news.
        has_empty = span["with rows"] < span["with empty ones"] < 2 * span["with rows"]
        yield from cell(
            "outliers/filling",
            adds_up and has_empty and "filled",
            time=self.spec.time,
            series=self.spec.series,
            parts=Source(
                f"periods.groupby({literal(self.spec.series)}, dropna=False, observed=True)"
                if self.spec.series
                else "[((), periods)]"
            ),
            size=search.size,
            sums=[*sums, search.size],
        )
        yield say(self.basis(), self.cut_short())

    @property
    def _frequency(self) -> str:
        return _FREQUENCIES[self.spec.interval or "day"]


class Clock(SearchStep):
    id = "clock"
    title = "Follow the trend and the season"
    why = "A value is unusual in time only if neither the trend nor the season explains it."
    keeps = ("clock",)

    def is_needed(self) -> bool:
        return bool(self.spec.time)

    def work(self) -> Iterator[Action]:
        yield from cell("outliers/clock", self._form, groups=Source("groups"))

    def follow_ups(self) -> list[Work]:
        return [self._follow]

    def acceptance(self) -> list[str]:
        return [
            check(
                'timeline["when"].groupby(timeline["series"]).is_monotonic_increasing.all()',
                "Each series is followed in the order of time.",
            ),
            check(
                '(point.map(timeline["when"]) == when)[when.notna()].all()',
                "Each row is judged at its own time.",
            ),
            controls.IN_TIME,
        ]

    def _follow(self) -> Iterator[Action]:
        clock = self.facts["clock"]
        if clock["longest series"] < 2:
            time = self.spec.time or self.search.time_series[0]
            raise Unanswerable(
                f"{markdown.code(time)} has at most one value"
                f"{' in each series' * bool(self.spec.series)}, so there is no trend to judge by."
            )
        yield say(
            "Each point is foretold from the others: a straight line through its neighbours, plus "
            "the same phase of other cycles. Running medians first mark the points to distrust, so "
            "that a spike or a short outage cannot bend what is expected of it. Each series gets "
            "the season and the width of window that foretell it best."
        )
        yield from cell("outliers/smoothing")
        yield from cell("outliers/decompose")
        yield from cell("outliers/follow")
        phases, dates = self._calendar(clock["wait"]) if self.search.has_dates else self._counted()
        yield from cell(
            "outliers/seasons",
            (phases or dates) and self._form,
            phases={name: Source(phase) for name, phase in phases.items()},
            dates=[*map(Source, dates)],
        )

    @staticmethod
    def _calendar(days: float) -> tuple[dict[str, str], list[str]]:
        """The seasons to try, and the dates that may recur, for points so many days apart."""
        if days < 0.9:
            minutes = next(each for each in (60, 30, 15) if days * 1440 > each - 1 or each == 15)
            slot = "t.hour" if minutes == 60 else f"(t.hour * 60 + t.minute) // {minutes}"
            return {
                "time of day": slot,
                "day of the week": "t.day_of_week",
                "time of the week": f"t.day_of_week * {1440 // minutes} + {slot}",
            }, []
        if days < 6:
            dates = ["t.month * 32 + t.day", "t.day", "t.days_in_month - t.day"]
            return {"day of the week": "t.day_of_week"}, dates
        if days < 20:
            return {"week of the year": "(t.day_of_year // 7).clip(0, 51)"}, []
        return ({"time of year": "t.month"} if days < 300 else {}), []

    def _counted(self) -> tuple[dict[str, str], list[str]]:
        """Plain numbers: years with fractions, whole years, or a count of steps."""
        if self.search.clock and self.search.clock.unit == "year":
            parts = round(1 / self.facts["clock"]["wait"])
            phase = f"(t % 1 * {parts}).round() % {parts}"
            return {"time of year": phase} if 1 < parts < 400 else {}, []
        steps = "((t - t.min()) / wait).round()"
        return {f"cycle of {n} steps": f"{steps} % {n}" for n in _CYCLES}, []

    @property
    def _form(self) -> str:
        return "dates" if self.search.has_dates else "numbers"
