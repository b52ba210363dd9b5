"""The first step of every section: the rows that its spec speaks of."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from nbpilot_protocols.actions import Action
from nbpilot_server.analyses import conditions
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.render import Source
from nbpilot_server.analyses.step import Step, Work, cell, say, value, warn
from nbpilot_server.analyses.wording import names
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import Table


class Selection(Step):
    """Leaves the rows in `variable`, and never changes `df`, which other sections start from.

    Where `df` is only a sample, an analysis that names the `columns` it needs gets all rows.
    `spellings` has, by column, the labels to replace before `where` is applied.
    """

    id = "select"
    title = "Select the rows"
    why = "An answer holds only for the rows that it was computed on."
    keeps = ("selection", "remaining")
    is_essential = True

    def __init__(
        self,
        facts: Facts[Any],
        columns: Sequence[str] = (),
        may_be_empty: bool = False,
        spellings: Mapping[str, dict[str, str]] | None = None,
    ) -> None:
        super().__init__(facts)
        self.where, self.columns, self.may_be_empty = facts.spec.where, columns, may_be_empty
        self.used = list(dict.fromkeys([*columns, *(each.column for each in self.where)]))
        self.spellings = {n: usual for n, usual in (spellings or {}).items() if n in self.used}
        self.reads_whole = bool(columns and facts.loaded.main.sample)
        self.source = Source("whole" if self.reads_whole else "df")
        self.variable = Source("selected" if self.is_needed() else "df")

    def is_needed(self) -> bool:
        return bool(self.where or self.spellings) or self.reads_whole

    def work(self) -> Iterator[Action]:
        table = self.facts.loaded
        files = [table.main, *table.having("part")]
        yield from cell(
            "select",
            self.reads_whole and "whole",
            self.spellings and "respelt",
            needed=self.used,
            spellings=self.spellings,
            files=[Source(file.sample.chunks) for file in files if file.sample],
            chunk=Source("add_lookups(chunk)" if table.having("lookup") else "chunk"),
            source=self.source,
            selected=self._selected,
        )

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        table = Table(self.facts.run.files) if self.reads_whole else self.facts.loaded
        return [f"len({self.source}) == {table.rows}", f"selected.equals({self._selected})"]

    @property
    def _selected(self) -> Source:
        rows = "respelt" if self.spellings else self.source
        mask = conditions.mask(self.where, rows, self.facts.loaded)
        return Source(f"{rows}[{mask}]" if self.where else rows)

    def _conclude(self) -> Iterator[Action]:
        where = conditions.describe(self.where)
        if not self.facts["selection"]["selected"] and not self.may_be_empty:
            sampled = " in the sample" * bool(
                self.facts.loaded.main.sample and not self.reads_whole
            )
            raise Unanswerable(
                f"There is no row{sampled} where {where}, so there is nothing to analyse."
            )
        if self.spellings:
            yield from warn(
                f"Labels of {names(self.spellings)} that differ only in letter case are merged."
            )
        if self.where:
            selected, loaded = (value(f'selection["{key}"]') for key in ("selected", "loaded"))
            yield say(f"In {selected} of the {loaded} rows, {where}. Only those are used below.")
