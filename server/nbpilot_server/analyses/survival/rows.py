"""From the table's rows to `followed`: how long each was watched, and how that ended."""

from collections.abc import Iterator
from datetime import datetime, timezone, tzinfo
from typing import Any

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_protocols.specs import Survival
from nbpilot_server.analyses import conditions
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.inference import candidates
from nbpilot_server.analyses.inference.sample import Sample
from nbpilot_server.analyses.inference.units import Units
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.selection import Selection
from nbpilot_server.analyses.step import Work, cell, check, say, value, warn
from nbpilot_server.analyses.survival.events import FAR_YEAR
from nbpilot_server.analyses.transactions import zone
from nbpilot_server.analyses.wording import listing, names
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import holds_numbers, labels

_CELL = "survival/durations"
_INFLATED = 1.25


def event_values(spec: Survival) -> list[Any]:
    given = spec.event_value
    return given if isinstance(given, list) else [] if given is None else [given]


def blank_is_censored(facts: Facts[Survival]) -> bool:
    """Whether `event` has gaps, and nothing else that could stand for "not yet"."""
    if not facts.spec.event:
        return False
    column, values = facts.loaded.columns[facts.spec.event], event_values(facts.spec)
    is_all = all(each in values for each in labels(column))
    return column.kind == "datetime" or (is_all and column.missing > 0)


class Durations(Selection):
    """Leaves each row's `time` and `event` in `spans`, and selects those that can be right."""

    id = "durations"
    title = "Work out the durations"
    why = "A row that has not had the event yet still tells how long one can go without it."
    keeps = ("set_aside",)

    def __init__(self, facts: Facts[Survival], first: Selection) -> None:
        super().__init__(facts, first.columns)
        self.spec, self.rows = facts.spec, first.variable
        self.variable = Source("valid") if self._faults else self.rows

    def is_needed(self) -> bool:
        return True

    def work(self) -> Iterator[Action]:
        spec, rows = self.spec, self.rows
        slots: dict[str, Any] = {"rows": rows, "faults": self._faults, "event": self._event(rows)}
        if spec.time:
            time = Source(f"{rows}[{literal(spec.time)}]")
            yield from cell(_CELL, "numbers", self._faults and "faults", time=time, **slots)
            return
        yield from cell(
            _CELL,
            "dates",
            "faults",
            "given_date" if spec.as_of else "last_date",
            str(self.facts.loaded.columns[spec.end or ""].max) >= str(FAR_YEAR) and "far_ends",
            start=self._dates(rows, spec.start),
            end=self._dates(rows, spec.end),
            all_starts=self._dates(self.source, spec.start),
            all_ends=self._dates(self.source, spec.end),
            far_year=FAR_YEAR,
            as_of=spec.as_of and self._as_of,
            **slots,
        )

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        spec, kept = self.spec, self.variable
        spans, happened = f"spans.loc[{kept}.index]", []
        timed = names(filter(None, [spec.time, spec.start, spec.end]))
        if spec.event and spec.event_value is not None:
            status = f"{kept}[{literal(spec.event)}]"
            happened = [f"({' | '.join(f'{status}.eq({literal(v)})' for v in event_values(spec))})"]
        elif spec.event:
            happened = [f"~{kept}[{literal(spec.event)}].isna()"]
        if spec.time:
            time, criteria = f"{kept}[{literal(spec.time)}].astype(float)", []
        else:
            start, end = self._dates(kept, spec.start), self._dates(kept, spec.end)
            time = f"({end}.fillna(as_of).clip(upper=as_of) - {start}).dt.total_seconds() / 86400"
            happened.append(f"{end}.le(as_of)")
            dates = [self._dates(self.source, name) for name in (spec.start, spec.end)]
            last = f"pd.Series([d[d < '{FAR_YEAR}'].max() for d in [{', '.join(dates)}]]).max()"
            day = "the day that was given" if spec.as_of else "the last date in the data"
            last = f"pd.Timestamp({self._as_of!r})" if spec.as_of else last
            criteria = [check(f"as_of == {last}", f"Rows are followed up to {day}.")]
        return [
            *criteria,
            check(
                f'np.allclose({spans}["time"], {time}, equal_nan=True)',
                f"Each row's duration, taken again from {timed}, is the same.",
            ),
            check(f'not {spans}["time"].lt(0).any()', "No duration that is used is negative."),
            check(
                f'{spans}["event"].eq({" & ".join(happened) or True}).all()',
                "The rows that count as events are exactly those that meet the definition.",
            ),
        ]

    def set_aside(self) -> str:
        """A sentence, or nothing."""
        found = self.facts["set_aside"] if self._faults else {}
        words = {
            "negative": f"with a negative {markdown.code(self.spec.time)}",
            "backward": f"with {markdown.code(self.spec.end)} before "
            + markdown.code(self.spec.start),
            "later": "that began after the last day",
            "undated": f"with the event but no {markdown.code(self.spec.end)}",
        }
        counts = [f"{value(f'set_aside[{literal(key)}]')} {words[key]}" for key in found]
        return f"Rows were set aside first: {listing(counts)}." if counts else ""

    @property
    def _faults(self) -> dict[str, Source]:
        spec = self.spec
        if spec.time:
            least = self.facts.loaded.columns[spec.time].min
            is_safe = isinstance(least, int | float) and least >= 0 and not self.reads_whole
            return {} if is_safe else {"negative": Source("time < 0")}
        faults = {"backward": "end < start", "later": "start > as_of"}
        if spec.event:
            faults["undated"] = f"end.isna() & {self._status(self.rows)}"
        return {key: Source(test) for key, test in faults.items()}

    def _status(self, rows: str) -> str:
        status, values = f"{rows}[{literal(self.spec.event)}]", event_values(self.spec)
        if not values:
            return f"{status}.notna()"
        dtype = self.facts.loaded.columns[self.spec.event or ""].dtype
        is_nullable = dtype == "boolean" or dtype[0].isupper()
        return f"{status}.isin({literal(values)})" + ".astype(bool)" * is_nullable

    def _event(self, rows: str) -> Source:
        tests = [self.spec.end and "has_ended", self.spec.event and self._status(rows)]
        return Source(" & ".join(filter(None, tests)) or "True")

    def _dates(self, rows: str, name: str | None) -> Source:
        """On one clock if both are instants, and as days if the other column has only days."""
        table, both = self.facts.loaded, (self.spec.start, self.spec.end)
        column = table.columns[name or ""]
        if clock := self._clock:
            instants = f"{rows}[{literal(table.instants(column.name))}]"
            moved = f'.dt.tz_convert("{clock}")' * (zone(column) != str(clock))
            return Source(f"{instants}{moved}.dt.tz_localize(None)")
        is_cut = self._has_hours(name) and not all(map(self._has_hours, both))
        local = ".dt.tz_localize(None)" * bool(zone(column))
        return Source(f"{rows}[{literal(name)}]{local}" + ".dt.normalize()" * is_cut)

    @property
    def _clock(self) -> tzinfo | None:
        """If start and end are both instants: the offset of the last end, or else UTC."""
        both = [self.facts.loaded.columns[name or ""] for name in (self.spec.start, self.spec.end)]
        if not all((zone(each) or each.instants) and self._has_hours(each.name) for each in both):
            return None
        last = both[1].max or both[0].max
        return datetime.fromisoformat(str(last)).tzinfo or timezone.utc

    def _has_hours(self, name: str | None) -> bool:
        column = self.facts.loaded.columns[name or ""]
        seen = filter(None, [*column.examples, *labels(column), column.min])
        return any("T00:00:00" not in str(moment) for moment in seen)

    @property
    def _as_of(self) -> str:
        """A day stands for all of it."""
        given = self.spec.as_of or ""
        if conditions.is_day(given):
            return given + " 23:59:59" * all(map(self._has_hours, (self.spec.start, self.spec.end)))
        moment = datetime.fromisoformat(given)
        if moment.tzinfo and self._clock:
            moment = moment.astimezone(self._clock)
        return str(moment.replace(tzinfo=None))

    def _conclude(self) -> Iterator[Action]:
        if not (sentence := self.set_aside()):
            return
        lost = sum(self.facts["set_aside"].values())
        wrong = lost - self.facts["set_aside"].get("later", 0)
        if lost == self.facts.table.rows or (
            wrong > self.facts.table.rows / 2 and not self.reads_whole
        ):
            raise Unanswerable(
                f"{lost:,} rows, which is most of them, have a duration below zero or none at "
                "all. Check the columns: `time` is a duration, and `start` comes before `end` "
                "and `as_of`."
            )
        yield from warn(sentence) if wrong else [say(sentence)]


class Repeats(Units):
    """Judges how alike a unit's rows are by their `excess`, as a censored time is no outcome."""

    def __init__(self, facts: Facts[Survival], sample: Sample, terms: list[str]) -> None:
        super().__init__(facts, sample, "", terms)

    def work(self) -> Iterator[Action]:
        columns = self.facts.loaded.columns
        terms = [
            f"data[{literal(name)}]" + ".rank()" * (not holds_numbers(columns[name]))
            for name in self.terms
        ]
        rows = self.sample.selection.variable
        yield from cell(
            "inference/repeats",
            outcome=Source("excess"),
            terms=[*map(Source, terms or ["excess"])],
            suspects=Source(f"{rows}.loc[data.index, {literal(self.suspects)}]"),
        )

    def _matters(self, name: str) -> bool:
        """A median is like a term that is the same in all the rows of a unit."""
        row = self._repeats[name]
        if self.terms or not candidates.is_a_setting(name):
            return super()._matters(name)
        inflation = 1 + (row["rows per unit"] - 1) * (row["outcome alike"] or 0)
        is_many = row["units"] >= candidates.FEWEST_UNITS
        return super()._matters(name) or bool(is_many and inflation > _INFLATED)
