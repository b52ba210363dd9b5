"""Numbers that are used as labels keep their spelling: 2.10 is not 2.1, and `TIE` is no gap.

Intake leaves such a column's cells in a companion, `column.written`.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from nbpilot_protocols.profile import ColumnProfile, FileProfile
from nbpilot_server.analyses.analysis import Analysis
from nbpilot_server.analyses.facts import Facts, SpecT
from nbpilot_server.analyses.step import Chapter
from nbpilot_server.table import Table, holds_numbers

_ALWAYS_LABELS = ("series", "entity", "cluster", "pair", "categorical")
_FEW = 12
"""With more values, what is grouped by may be an amount that is cut into bands."""


def keeping_spellings(analysis: Analysis[SpecT]) -> Analysis[SpecT]:
    """The analysis, seeing its groups as text. `Selection` puts that text in their place."""

    def resolve(spec: SpecT, table: Table) -> SpecT:
        names = _labelling(spec, table)
        return analysis.resolve(
            spec, replace(table, files=_as_text(table.files, names)) if names else table
        )

    def chapters(facts: Facts[SpecT]) -> list[Chapter]:
        if names := _labelling(facts.spec, facts.loaded):
            run = facts.run.replace(files=_as_text(facts.run.files, names))
            facts = replace(facts, run=run, loaded=Table.of(run))
        return analysis.chapters(facts)

    return replace(analysis, resolve=resolve, chapters=chapters)


def _labelling(spec: Any, table: Table) -> set[str]:
    """The columns of numbers that the spec groups by, and that have a companion."""

    def companions(names: Any) -> dict[str, ColumnProfile]:
        listed = [names] if isinstance(names, str) else names or []
        columns = [table.columns[name] for name in listed if name in table.columns]
        return {each.name: each.written for each in columns if each.written and holds_numbers(each)}

    groups = companions(spec.columns[1:] if spec.kind == "explore" else getattr(spec, "group", ""))
    found = {name for name, written in groups.items() if written.distinct <= _FEW}
    found.update(*(companions(getattr(spec, field, None)) for field in _ALWAYS_LABELS))
    compared = {each.column for each in spec.where if any(type(v) is not str for v in each.values)}
    return found - compared


def _as_text(files: Sequence[FileProfile], names: set[str]) -> list[FileProfile]:
    def swapped(columns: list[ColumnProfile]) -> list[ColumnProfile]:
        return [
            each.written.replace(name=each.name, kind="category", written=each.written)
            if each.written and each.name in names
            else each
            for each in columns
        ]

    return [
        file.replace(
            columns=swapped(file.columns),
            sample=file.sample and file.sample.replace(columns=swapped(file.sample.columns)),
        )
        for file in files
    ]
