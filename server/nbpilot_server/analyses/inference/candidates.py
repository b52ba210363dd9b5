"""The columns that were not asked about, and may yet change what an estimate is worth."""

from collections.abc import Collection

from nbpilot_protocols.profile import ColumnProfile
from nbpilot_server import naming, roles
from nbpilot_server.table import Table, holds_numbers

FEWEST_UNITS = 5
FEWEST_UNNAMED = 20
"""Fewer values of an unremarkable name are more likely a category than a sample of units."""
_MOST = 8
_MOST_STRATA = 12


def units(table: Table, used: Collection[str]) -> list[str]:
    """Those that may name a unit with several rows, the likeliest first."""
    found = [
        column
        for name, column in table.columns.items()
        if name not in used
        and naming.is_label(column)
        and not naming.is_named_as_time(name)
        and FEWEST_UNITS <= column.distinct < table.rows - column.missing
        and column.missing < table.rows / 2
        and (_is_named_so(name) or _may_be_codes(column))
    ]
    found.sort(key=lambda c: (not is_one_of_a_kind(c.name), not _is_named_so(c.name)))
    return [column.name for column in found[:_MOST]]


def strata(table: Table, used: Collection[str]) -> list[str]:
    """Those with a few groups, within which a difference might reverse."""
    return [
        name
        for name, column in table.columns.items()
        if name not in used
        and 2 <= column.distinct <= _MOST_STRATA
        and roles.is_level(column, table.rows)
    ][:_MOST_STRATA]


def is_one_of_a_kind(name: str) -> bool:
    """The rows of one patient are alike as a rule, where those of one store may or may not be."""
    return naming.is_named_as_individual(name) or naming.is_bare_id(name)


def is_a_setting(name: str) -> bool:
    return naming.is_named_as_setting(name) or naming.is_named_as_id(name)


def _is_named_so(name: str) -> bool:
    return is_one_of_a_kind(name) or is_a_setting(name)


def _may_be_codes(column: ColumnProfile) -> bool:
    """Many labels, or the numbers from 1 up with none left out."""
    is_serial = (column.min, column.max) == (1, column.distinct)
    return column.distinct >= FEWEST_UNNAMED and (is_serial or not holds_numbers(column))
