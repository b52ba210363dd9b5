"""A table of counts, in which a row stands for many cases."""

from collections.abc import Iterator
from typing import Any

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_protocols.specs import Regress
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.inference import tallies
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.step import Step, cell, check, say, value
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import Table

_MOST_CASES = 2_000_000


def suspects(spec: Regress, table: Table) -> list[str]:
    return [] if spec.independent else tallies.suspects(table, _used(spec))


def frequency(spec: Regress, table: Table) -> str | None:
    """The one that was named, or else that of a cross-table with a row for each of its cells."""
    found = None if spec.independent else tallies.frequency(table, spec.outcome, _used(spec))
    name = spec.frequency or found
    if name and not tallies.holds_counts(table.columns[name]):
        raise Unanswerable(f"`frequency` needs counts, which {name!r} does not hold.")
    if name and (table.columns[name].sum or 0) > _MOST_CASES:
        raise Unanswerable(
            f"{name!r} adds up to more than {_MOST_CASES:,} cases, which is the limit. Make it the "
            "outcome of a Poisson regression, or take the rows as independent, each counting once."
        )
    return name


def _used(spec: Regress) -> list[str | None]:
    return [spec.outcome, *spec.terms, spec.exposure, spec.cluster]


class Cases(Step):
    """Leaves in `cases` each of the `rows` as many times as its frequency says."""

    id = "cases"
    title = "Give each case a row"
    why = "In a table of counts, a row for one case and a row for a thousand must not weigh alike."
    is_essential = True
    part = "data"

    def __init__(self, facts: Facts[Any], rows: Source) -> None:
        super().__init__(facts)
        self.rows, self.frequency = rows, facts.spec.frequency

    def work(self) -> Iterator[Action]:
        yield from cell("regress/cases", rows=self.rows, frequency=self.frequency)
        yield say(
            f"{markdown.code(self.frequency)} says how many cases a row stands for. From here on",
            f"each of the {value('len(cases)')} cases is a row.",
        )

    def acceptance(self) -> list[str]:
        said = f"There are as many cases as {markdown.code(self.frequency)} adds up to."
        return [check(f"len(cases) == {self.rows}[{literal(self.frequency)}].sum()", said)]
