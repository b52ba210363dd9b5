"""Notices a table with a row for each period of a unit, whose rows are not separate waits."""

from collections.abc import Iterator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_protocols.specs import Survival
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.inference import candidates
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.selection import Selection
from nbpilot_server.analyses.step import Work, cell, check, say, value, warn
from nbpilot_server.errors import Unanswerable

_FEWEST_EVENTS = 10
_STRAY = 0.05


class History(Selection):
    """If it `is_found`, leaves each unit's last row in `latest`."""

    id = "history"
    title = "See whether a unit's rows are one history"
    why = "A customer with a row for each month has waited once, and not once for each row."
    keeps = ("history", "changing")

    def __init__(
        self, facts: Facts[Survival], before: Selection, units: list[str], terms: list[str]
    ) -> None:
        individual = next(filter(candidates.is_one_of_a_kind, units), None)
        self.unit = None if facts.spec.independent else facts.spec.cluster or individual
        super().__init__(facts, before.columns)
        self.rows, self.terms, self.variable = before.variable, terms, Source("latest")

    def is_needed(self) -> bool:
        return bool(self.unit and self.facts.spec.time)

    @property
    def is_found(self) -> bool:
        if not self.is_needed() or not (found := self.facts.kept.get("history")):
            return False
        return bool(
            found["events in a last row"] >= _FEWEST_EVENTS
            and found["events in an earlier row"] <= _STRAY * found["events in a last row"]
            and found["rows at the same time"] <= _STRAY * found["earlier rows"]
        )

    def work(self) -> Iterator[Action]:
        yield from cell(
            "survival/history",
            self.terms and "terms",
            rows=self.rows,
            unit=self.unit,
            terms=self.terms,
        )

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        longest = f'spans["time"].groupby({self.rows}[{literal(self.unit)}]).max().dropna()'
        said = f"The row taken as the last of each {markdown.code(self.unit)} has its longest time."
        return [check(f'ordered[~is_earlier].set_index("unit")["time"].eq({longest}).all()', said)]

    def _conclude(self) -> Iterator[Action]:
        unit = markdown.code(self.unit)
        if not self.is_found:
            yield say(f"The rows of one {unit} are separate waits, and all are kept.")
            return
        if self.terms and (changing := self.facts["changing"]):
            raise Unanswerable(
                f"The rows of each {self.unit!r} are one history, in which {changing[0]!r} "
                "changes. Terms that change over time are not supported. Keep one row for each, "
                "with its whole time and the values that it had at the start."
            )
        yield from cell("survival/latest", rows=self.rows)
        earlier = value('history["earlier rows"]')
        yield from warn(
            f"The rows of each {unit} are one history, so only its last is used, and {earlier} "
            "earlier rows are not. If they are separate waits, take the rows as independent."
        )
