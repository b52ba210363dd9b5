"""The user's tables one by one, as they were before any was joined to another."""

import calendar
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from pathlib import PurePosixPath

from nbpilot_protocols.profile import ColumnProfile, FileProfile, Reference
from nbpilot_server.language.words import words
from nbpilot_server.table import Table

_MONTHS = {name.casefold() for name in (*calendar.month_name, *calendar.month_abbr, "sept")}
_OF_AN_EXPORT = _MONTHS | {"q", "h", "v", "export", "new", "latest", "part", "final", "copy"}
_NEARLY_UNIQUE = 0.95


@dataclass(frozen=True, eq=False)
class Raw:
    name: str
    """It stays the same from one month's export to the next."""
    files: Sequence[FileProfile]

    @cached_property
    def table(self) -> Table:
        first, *others = self.files
        return Table([first.replace(role="main"), *(each.replace(role="part") for each in others)])

    @cached_property
    def columns(self) -> dict[str, ColumnProfile]:
        return {name: each for name, each in self.table.columns.items() if not each.is_origin}

    @property
    def rows(self) -> int:
        return self.table.rows

    @property
    def dates(self) -> list[str]:
        return [name for name, column in self.columns.items() if column.kind == "datetime"]

    def is_unique(self, name: str) -> bool:
        """Or nearly, since a key that repeats by mistake should be reported and not summed up."""
        column = self.columns[name]
        return column.distinct >= _NEARLY_UNIQUE * (self.rows - column.missing) > 0

    def reference_to(self, other: "Raw") -> Reference | None:
        theirs = {file.variable for file in other.files}
        found = (each for file in self.files for each in file.refers if each.table in theirs)
        return max(found, key=lambda each: each.matched, default=None)


def tables_of(table: Table) -> list[Raw]:
    """Files that continue each other, as one year's does the last's, are one table."""
    groups: list[list[FileProfile]] = []
    for file in _files(table):
        if group := next((each for each in groups if _continues(file, each[0])), None):
            group += [file] * all(_content(file) != _content(each) for each in group)
        else:
            groups.append([file])
    found: dict[str, Raw] = {}
    for group in groups:
        shared = [word for word in _name(group[0]) if all(word in _name(each) for each in group)]
        stem = "_".join(shared or _name(group[0])) or "table"
        name = next(n for at in count(1) if (n := stem + f"_{at}" * (at > 1)) not in found)
        found[name] = Raw(name, group)
    return list(found.values())


def together(table: Table) -> Table:
    """Every column of every table. One that several have is also there as `table.column`."""
    tables, columns = tables_of(table), dict[str, ColumnProfile]()
    for raw in tables:
        for name, column in raw.columns.items():
            columns.setdefault(name, column)
            if (full := qualified(raw, name, tables)) != name:
                columns[full] = column.replace(name=full)
    merged = table.main.replace(columns=list(columns.values()), role="main")
    return Table([merged], unsampled=table.unsampled or table.files)


def qualified(raw: Raw, name: str, tables: Sequence[Raw]) -> str:
    is_shared = any(name in other.columns for other in tables if other is not raw)
    return f"{raw.name}.{name}" if is_shared else name


def holding(name: str, tables: Sequence[Raw]) -> list[tuple[Raw, str]]:
    """The columns that `name` or `table.name` may mean, in any letter case."""
    pairs = [(raw, column) for raw in tables for column in raw.columns]
    found = [(raw, column) for raw, column in pairs if column == name] or [
        (raw, column)
        for raw, column in pairs
        if name.strip().casefold() in (column.casefold(), f"{raw.name}.{column}".casefold())
    ]
    table, _, column = name.partition(".")
    is_renamed = column and all(raw.name != table for raw in tables)  # as next month's may be
    return holding(column, tables) if is_renamed and not found else found


def _files(table: Table) -> Iterator[FileProfile]:
    for file in table.unsampled or table.files:
        yield from (file, *file.other_sheets)


def _name(file: FileProfile) -> list[str]:
    sheets = file.read_with.sheets if file.read_with else []
    own = sheets[0] if sheets else ""
    stem = PurePosixPath(file.path).name.partition(".")[0]
    is_telling = own and not own.casefold().startswith(
        ("sheet", "tabelle", "feuil", "hoja", "data")
    )
    said = (word.text.casefold() for word in words(own if is_telling else stem))
    return [word for word in said if not word.isdigit() and word not in _OF_AN_EXPORT]


def _continues(file: FileProfile, first: FileProfile) -> bool:
    """Logins and purchases may have the same columns, but have their own names and overlap."""
    ours, theirs = ({c.name for c in each.columns if not c.is_origin} for each in (file, first))
    if ours != theirs:
        return False
    dates = [c.name for c in first.columns if c.kind == "datetime"][:1]
    ends = [(str(c.min), str(c.max)) for f in (file, first) for c in f.columns if c.name in dates]
    overlap = bool(ends) and max(start for start, _ in ends) < min(end for _, end in ends)
    return not overlap or _name(file)[:1] == _name(first)[:1]


def _content(file: FileProfile) -> object:
    return file.rows, [column for column in file.columns if not column.is_origin]
