"""Counts the events, and stops where they can answer nothing."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_server.analyses.render import literal
from nbpilot_server.analyses.step import Work, cell, check, say, value, warn
from nbpilot_server.analyses.survival import events, tables
from nbpilot_server.analyses.survival.rows import blank_is_censored, event_values
from nbpilot_server.analyses.survival.study import EVERYONE, StudyStep
from nbpilot_server.analyses.wording import count, names
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import holds_numbers

MOST_GROUPS = 50
MOST_CELLS = 15_000_000
_ENTRIES = frozenset(["start", "tstart", "entry", "enter", "ageentry"])
_EXITS = frozenset(["stop", "tstop", "end", "exit", "ageexit"])


class FollowUp(StudyStep):
    """Leaves `time`, `event` and `group` in `followed`, indexed like `data`."""

    id = "follow_up"
    title = "Count the events"
    why = "What can be learnt depends on the number of events, more than on the number of rows."
    keeps = ("overview", "groups")
    part = "data"
    is_essential = True

    def work(self) -> Iterator[Action]:
        study, spec = self.study, self.study.spec
        if study.group:
            self._check_group()
        self._check_width()
        if self._entry and study.time.casefold() in _EXITS:
            raise Unanswerable(
                f"The rows are watched from {self._entry!r} to {study.time!r}, and late entry is "
                "not supported. If each row is a wait of its own, give its length as `time`."
            )
        yield from cell(
            "survival/follow_up",
            "bands" if study.is_banded else "levels" if study.group else "whole",
            (study.terms or study.units.suspects) and "excess",
            spec.end and "open",
            spec.end and not spec.as_of and "last_date",
            group=study.group,
            everyone=EVERYONE,
        )

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        same = "Each row that is used keeps its own duration and ending."
        criteria = [check('followed[["time", "event"]].equals(spans.loc[data.index])', same)]
        each = f'data[{literal(self.study.group)}].groupby(followed["group"], observed=True)'
        group = markdown.code(self.study.group)
        if self.study.is_banded:
            rising = f'{each}.agg(["min", "max"]).stack().is_monotonic_increasing'
            criteria.append(check(rising, f"The bands of {group} are in rising order."))
        elif self.study.group:
            own = f"all([*map(str, held.unique())] == [name] for name, held in {each})"
            criteria.append(
                check(own, f"Each curve has only the rows of its own value of {group}.")
            )
        return criteria

    def _counts(self) -> str:
        overview, had = self.facts["overview"], value('overview["events"]')
        if overview["events"] == self.study.sample.size:
            return "Every row used had the event."
        rest = value('len(followed) - overview["events"]')
        return (
            f"Of the rows used, {had} had the event and {rest} had not when last seen (censored)."
        )

    def last_day(self) -> str:
        """A sentence for the summary, or nothing."""
        if not self.facts["overview"].get("open"):
            return ""
        day = value("str(as_of)[:10]") + ", the last date in the data" * (not self.study.spec.as_of)
        return f"Rows that have not ended are followed to {day}."

    def _check_group(self) -> None:
        study, sample = self.study, self.study.sample
        if (found := sample.distinct(study.group)) < 2:
            raise Unanswerable(
                f"{study.group!r} has one value in the rows that are used, so there is only one "
                "group and nothing to compare it with."
            )
        if not study.is_banded and found > min(MOST_GROUPS, max(sample.size / 2, 2)):
            raise Unanswerable(
                f"{study.group!r} has {found:,} values in {sample.size:,} rows: too many to give "
                f"each a curve. A group may have {MOST_GROUPS}, with several rows each."
            )

    def _check_width(self) -> None:
        sample = self.study.sample
        if (width := self._width) >= sample.size:
            raise Unanswerable(
                f"The terms make {width} columns, and there are only {sample.size} rows. Use fewer."
            )
        if width * sample.size > MOST_CELLS:
            raise Unanswerable(
                f"The terms make {width} columns in {sample.size:,} rows, and a Cox regression "
                f"may have {MOST_CELLS:,} cells. Use fewer terms or levels, or select fewer rows."
            )

    @property
    def _width(self) -> int:
        return sum(len(self.study.design.names(term)) for term in self.study.terms)

    def _conclude(self) -> Iterator[Action]:
        study, overview = self.study, self.facts["overview"]
        if not overview["events"]:
            raise Unanswerable(
                f"There are no events to time: none of the {count(study.sample.size, 'row')} "
                "that are used has had it."
            )
        if overview["first"] == overview["last"]:
            raise Unanswerable(
                f"The durations do not vary: every event is at {overview['last']:g}, and no row "
                "was followed for longer. Compare the shares with the event instead."
            )
        if self._width > overview["events"]:
            raise Unanswerable(
                f"The terms make {self._width} columns, with only "
                f"{count(overview['events'], 'event')} to estimate them from. Use fewer."
            )
        if overview.get("stray") and overview["open"] > study.sample.size / 20:
            raise Unanswerable(
                f"The last date, {overview['as of']}, lies far beyond nearly all others. If it is "
                "a slip or a plan, rows with no end would be followed too long. Give the day up "
                "to which they were watched as `as_of`."
            )
        yield say(self._counts() + (f"\n\n{tables.of_groups(study)}" if study.group else ""))
        if overview["at zero"]:
            zeros = value('overview["at zero"]')
            yield say(f"The duration is zero in {zeros} of them. They are kept.")
        for note in self._notes():
            yield from warn(note)

    def _notes(self) -> Iterator[str]:
        study, spec = self.study, self.study.spec
        if spec.event_value is not None and blank_is_censored(self.facts):
            yield f'An empty {markdown.code(spec.event)} is taken to mean "not yet".'
        is_filtered = any(each.column in (spec.event, spec.end) for each in spec.where)
        if is_filtered and self.facts["overview"]["events"] == study.sample.size:
            yield (
                "The filter keeps only rows that have had the event. Those still waiting are left "
                "out, so the times are shorter than a new row can expect."
            )
        others = [v for v in study.sample.levels(spec.event or "") if v not in event_values(spec)]
        ends = [each for each in others if events.meaning(each) is not False]
        if ends and (len(others) > 1 or any(map(events.meaning, ends))):
            yield (
                f"Rows with {names(others)} in {markdown.code(spec.event)}"
                " count as censored. If one of those is another way to end (a competing risk), the "
                "curves show a world in which it never happens, and overstate how many really have "
                "the event. A hazard ratio is then about the rows that are still at risk."
            )
        if entry := self._entry:
            yield (
                f"Each row is taken to be at risk from zero. If {markdown.code(entry)} is when it "
                f"came under watch, on the scale of {markdown.code(spec.time)}, these results do "
                "not hold: late entry is not supported."
            )

    @property
    def _entry(self) -> str | None:
        """A column that may say that rows were not watched from zero."""
        study, table = self.study, self.facts.table
        if not study.spec.time or study.history.is_found:
            return None
        named = [name for name in table.columns if name.casefold() in _ENTRIES]
        varied = [
            n for n in named if holds_numbers(table.columns[n]) and table.columns[n].distinct > 2
        ]
        return next((name for name in varied if name not in (study.time, *study.terms)), None)
