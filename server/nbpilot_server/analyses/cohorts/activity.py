"""The rows that can be followed, and the stretch of time that they cover."""

from collections.abc import Iterator
from typing import Any

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action, Report
from nbpilot_protocols.specs import Cohorts
from nbpilot_server.analyses import transactions
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.omissions import Need
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.selection import Selection
from nbpilot_server.analyses.step import Step, Work, cell, check, say, value
from nbpilot_server.analyses.wording import plain
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import holds_numbers

FREQUENCIES = {"hour": "h", "day": "D", "week": "W", "month": "M", "quarter": "Q", "year": "Y"}
MOST_CELLS = 2_000_000


class Activity(Step):
    """Leaves each one's cohort in `first`, and in `activity` the dated rows of those with one."""

    id = "activity"
    title = "Give each row its cohort and period"
    why = "A row with no owner or no date cannot be followed, and the last period may not be over."
    keeps = ("seen",)
    is_essential = True
    part = "data"

    def __init__(self, facts: Facts[Cohorts]) -> None:
        super().__init__(facts)
        spec = self.spec = facts.spec
        roles = {"entity": spec.entity, "time": spec.time, "start": spec.start, "value": spec.value}
        self.columns = {role: name for role, name in roles.items() if name}
        needs = [
            Need([self.columns["entity"], self.columns["time"]]),
            Need([*filter(None, [spec.value])], "counted as activity worth 0", is_vital=False),
        ]
        self.selection = Selection(facts, list(self.columns.values()), needs=needs)
        self.unit = str(spec.interval)
        self.members = transactions.plural(self.columns["entity"])

    @property
    def seen(self) -> dict[str, Any]:
        return dict(self.facts["seen"])

    @property
    def inputs(self) -> dict[str, Source]:
        rows, columns = self.selection.variable, self.facts.loaded.columns
        return {
            role: transactions.moments(rows, columns[name])
            if role in ("time", "start")
            else Source(f"{rows}[{literal(name)}]" + ".astype(float)" * (role == "value"))
            for role, name in self.columns.items()
        }

    @property
    def grain(self) -> str | None:
        """What a date stands for: "month" if all are the first of one. None for a moment."""
        stamps = self.facts.kept.get("seen", {}).get("all at the start of", [])
        order = list(FREQUENCIES)
        fine = order[: order.index(self.unit) + 1]
        found = [name for name in fine if FREQUENCIES[name] in stamps]
        return found[-1] if found else "day" if len(fine) > 2 else None

    @property
    def value_names(self) -> tuple[str, str, str]:
        """Of the total, of that for each member, and of its running sum."""
        name = self.columns.get("value", "")
        taken = ("cohort", "period", "active", "size", "retention", "complete", "during")
        return f"total_{name}" if name in taken else name, f"{name}_each", f"{name}_each_to_date"

    def work(self) -> Iterator[Action]:
        yield from cell(
            "cohorts/activity",
            "by_start" if self.spec.start else "by_first_row",
            self.spec.value and "valued",
            not holds_numbers(self.facts.loaded.columns[self.columns["entity"]]) and "named",
            inputs=self.inputs,
            frequency=FREQUENCIES[self.unit],
            date="%Y-%m-%d %H:%M" if self.unit in ("hour", "day") else "%Y-%m-%d",
        )

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        needed = literal([self.columns["entity"], self.columns["time"]])
        complete = f"len({self.selection.variable}.dropna(subset={needed}))"
        accounted = 'seen["used"] + seen.get("no start", 0) + seen.get("too early", 0)'
        return [
            check(
                f"{accounted} == {complete}",
                "Every row with an owner and a date is either used or counted as left out.",
            )
        ]

    def _conclude(self) -> Iterator[Action]:
        seen, unit = self.seen, self.unit
        entity = markdown.code(self.columns["entity"])
        self._require_a_table()
        zone = transactions.zone(self.facts.loaded.columns[self.columns["time"]])
        yield say(
            f"{figure('used')} rows of {figure('members')} {self.members} run from",
            f"{figure('from')} to {figure('to')}. One is *active* in a {unit} if it has a row in",
            f"it, and {unit} 0 is that of its cohort.",
            "Weeks start on Monday." * (unit == "week"),
            f"Dates are those of the time zone {markdown.text(zone)}." * bool(zone),
        )
        start = markdown.code(self.spec.start)
        for name, sentence in {
            "no start": f"Rows whose {entity} has no {start} are left out",
            "too early": f"Rows dated before the {unit} of their {start} are left out",
        }.items():
            if seen.get(name):
                yield from _note(f"{sentence}: {figure(name)} of {figure('rows')}.")
        if seen.get("respelt"):
            yield from _note(transactions.respelt(self.columns["entity"], figure("respelt")))
        if seen.get("several starts"):
            yield from _note(
                f"{start} is not the same in all rows for {figure('several starts')} of the "
                f"{self.members}. The earliest is used."
            )
        if seen["periods with rows"] < seen["periods"]:
            empty = value('seen["periods"] - seen["periods with rows"]')
            yield from _note(
                f"No row at all falls in {empty} of the {figure('periods')} {unit}s from "
                f"{figure('from')} to {figure('to')}, and there retention counts as 0. If nothing "
                "was recorded then, or a date is wrong, that is too low: take longer periods, or "
                "narrow the dates."
            )

    def _require_a_table(self) -> None:
        seen, spec = self.seen, self.spec
        if not seen["used"]:
            raise Unanswerable(
                f"No row has both {spec.entity!r} and {spec.time!r}"
                + (f", on or after a {spec.start!r}." if spec.start else ".")
            )
        if seen["most rows of one"] == 1 and seen["members"] > 1:
            raise Unanswerable(
                f"Each value of {spec.entity!r} has one row, so nobody can be seen to come back. "
                "Cohorts need a row for each purchase or visit. For one row each, with how long "
                "it lasted, use `survival`."
            )
        if seen["cohorts"] * seen["periods"] > MOST_CELLS:
            raise Unanswerable(
                f"From {seen['from']} to {seen['to']} there are {seen['cohorts']:,} cohorts and "
                f"{seen['periods']:,} {self.unit}s, and a table may have {MOST_CELLS:,} cells. "
                "Take a longer `interval`, or narrow the dates with `where`."
            )


def figure(name: str) -> str:
    return value(f"seen[{literal(name)}]")


def _note(sentence: str) -> list[Action]:
    """As `warn`, but the result's warning has no code spans."""
    return [say(f"**Note.** {sentence}", part="notebook"), Report(warnings=[plain(sentence)])]
