"""The rows that a statistical analysis rests on."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Action
from nbpilot_protocols.profile import ColumnProfile
from nbpilot_server.analyses.facts import Facts
from nbpilot_server.analyses.inference import candidates
from nbpilot_server.analyses.inference.figures import Number
from nbpilot_server.analyses.inference.spelling import Merged
from nbpilot_server.analyses.omissions import Need
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.analyses.selection import Selection
from nbpilot_server.analyses.step import Step, Work, cell, check, say, value, warn
from nbpilot_server.analyses.wording import names
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import Table, holds_numbers

MOST_LEVELS = 100
_LEADING, _FEW = 6, 12
_MANY_LOST = 0.1


class Sample(Step):
    """Leaves in `data` the rows that have all the `needed` columns, with the index of `df`.

    `data` has those columns, in NumPy's types, and the `optional` ones. It follows `selection`.
    """

    id = "sample"
    title = "Set aside the rows with gaps"
    why = "A missing value is no zero, and an estimate must say how many rows it rests on."
    keeps = ("sample", "levels")
    is_essential = True
    part = "data"

    def __init__(
        self,
        facts: Facts[Any],
        needed: Sequence[str],
        optional: Sequence[str] = (),
        needs: Sequence[Need] = (),
    ) -> None:
        super().__init__(facts)
        cluster = [facts.spec.cluster] if facts.spec.cluster else []
        self.needed = list(dict.fromkeys([*needed, *cluster]))
        self.columns = list(dict.fromkeys([*self.needed, *optional]))
        self.counted = _counted(facts, self.needed)
        self.units = candidates.units(facts.loaded, self.columns)
        self.strata = candidates.strata(facts.loaded, self.columns)
        assert isinstance(facts.loaded, Merged)
        looked_at = [*self.columns, *self.units, *self.strata]
        self.selection = Selection(
            facts, looked_at, spellings=facts.loaded.spellings, needs=[Need(self.needed), *needs]
        )

    @property
    def size(self) -> int:
        return int(self.facts["sample"]["used"])

    def distinct(self, name: str) -> int:
        return int(self.facts["sample"]["distinct"][name])

    def levels(self, name: str) -> dict[Any, int]:
        """Each value's count in `data`, by value. Empty for dates, and past `MOST_LEVELS`."""
        return dict(map(tuple, self.facts["levels"].get(name, [])))

    def other(self, name: str) -> Source:
        """A column that `data` lacks, in its rows: one of `units` or `strata`."""
        return Source(f"{self.selection.variable}.loc[data.index, {literal(name)}]")

    def work(self) -> Iterator[Action]:
        columns = [self.facts.loaded.columns[name] for name in self.needed]
        types = {each.name: Source(plain) for each in columns if (plain := _plain_type(each))}
        yield from cell(
            "inference/sample",
            types and "typed",
            rows=self.selection.variable,
            columns=self.columns,
            needed=Source("columns") if self.needed == self.columns else self.needed,
            types=types,
            counted=self.counted,
            most=MOST_LEVELS,
        )

    def follow_ups(self) -> list[Work]:
        return [self._conclude]

    def acceptance(self) -> list[str]:
        rows, source = self.selection.variable, self.selection.source
        table = Table(self.facts.run.files) if self.selection.reads_whole else self.facts.loaded
        gaps = " + ".join(f"{source}[{literal(name)}].isna().sum()" for name in self._of_the_file)
        complete = f"{rows}[{literal(self.needed)}].notna().all(axis=1)"
        used = f"The rows used are exactly those that have a value for {names(self.needed)}."
        criteria = [check(f"data.index.equals({rows}.index[{complete}])", used)]
        if gaps:
            missing = sum(table.columns[name].missing for name in self._of_the_file)
            same = "The columns used have as many gaps in all as when the data was first read."
            criteria.append(check(f"{gaps} == {missing}", same))
        return criteria

    def rests_on(self) -> str:
        """A sentence for the summary."""
        used, selected = value('sample["used"]'), value('sample["selected"]')
        if self.size == self.facts["sample"]["selected"]:
            return f"It rests on {used} rows."
        return f"It rests on {used} of {selected} rows."

    @property
    def _of_the_file(self) -> list[str]:
        """A look-up's gaps depend on the matches."""
        return [name for name in self.needed if self.facts.loaded.main.column(name)]

    def _conclude(self) -> Iterator[Action]:
        if not self.size:
            raise Unanswerable(f"No row has a value for all of {names(self.needed, 30)}.")
        selected = self.facts["sample"]["selected"]
        if self.size < selected:
            yield say(self.rests_on().replace("It rests", "The analysis rests", 1))
        if self.size < (1 - _MANY_LOST) * selected:
            lost = Number('1 - sample["used"] / sample["selected"]', 1 - self.size / selected)
            yield from warn(
                f"{lost.percent()} of the rows were left out for gaps. If those differ from the "
                "rest, the result does not hold for them."
            )
        for name in self.counted:
            folded = Counter(str(level).casefold() for level in self.levels(name))
            if alike := [each for each in self.levels(name) if folded[str(each).casefold()] > 1]:
                yield from warn(
                    f"In {markdown.code(name)}, {names(alike)} differ only in letter case. They "
                    "may be codes for different things, and are kept apart."
                )


def _counted(facts: Facts[Any], needed: Sequence[str]) -> list[str]:
    """The values of many amounts would not fit in a request, and only the first are needed."""
    coded = [*getattr(facts.spec, "categorical", []), *getattr(facts.spec, "reference", {})]
    return [
        name
        for place, name in enumerate(needed)
        if (column := facts.loaded.columns[name]).kind != "datetime"
        and (
            place < _LEADING
            or name in coded
            or column.distinct <= _FEW
            or not holds_numbers(column)
        )
    ]


def _plain_type(column: ColumnProfile) -> str | None:
    """statsmodels does not take pandas' nullable types, and a code should not read as 2.0."""
    if column.dtype == "boolean":
        return "bool"
    if not holds_numbers(column) or column.dtype == "int64":
        return None
    is_small = all(isinstance(n, int | float) and abs(n) < 2**53 for n in (column.min, column.max))
    if column.whole and is_small:
        return '"int64"'
    return None if column.dtype == "float64" else "float"
