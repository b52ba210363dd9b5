"""Notices a table of counts, in which a row stands for many cases."""

import math
from collections.abc import Collection

from nbpilot_protocols.profile import ColumnProfile
from nbpilot_server import naming
from nbpilot_server.table import Table, holds_numbers

_NAMES = ("freq", "frequency", "count", "counts", "n")
_FEW_CATEGORIES = 20


def holds_counts(column: ColumnProfile) -> bool:
    return bool(column.whole) and isinstance(column.min, int | float) and column.min >= 0


def suspects(table: Table, used: Collection[str | None]) -> list[str]:
    """The unused columns that may say how many cases a row is."""
    return [
        name
        for name, column in table.columns.items()
        if name.casefold() in _NAMES and name not in used
        if holds_counts(column) and column.distinct > 1
    ]


def frequency(table: Table, outcome: str, used: Collection[str | None]) -> str | None:
    """The count of a cross-table that is saved with one row for each of its cells."""
    found = suspects(table, [outcome, *used])
    return next((name for name in found if _counts_cells(name, table, outcome)), None)


def _counts_cells(name: str, table: Table, outcome: str) -> bool:
    """Whether the rows may each be another combination of the other columns' values."""
    measured = table.columns[outcome]
    if name == "Freq" and not holds_numbers(measured):  # as R writes a table
        return True
    others = [
        column
        for other, column in table.columns.items()
        if other != name and column.kind != "identifier" and not naming.is_named_as_id(other)
    ]
    cells = math.prod(column.distinct for column in others)
    # Empty cells may be left out. The more values a column has, the likelier that is chance.
    is_small = all(column.distinct <= _FEW_CATEGORIES for column in others)
    most = (math.inf if name == "Freq" else 3) if is_small else 2
    return (
        table.rows <= cells <= most * table.rows
        and measured.distinct <= _FEW_CATEGORIES
        and (measured.whole or not holds_numbers(measured))
        and all(c.counts and c.counts[0][1] * c.distinct <= cells for c in others)
    )
