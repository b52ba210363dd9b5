"""The one table, `df`, that the user's files add up to."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import Self

from nbpilot_protocols.profile import ColumnKind, ColumnProfile, FileProfile
from nbpilot_protocols.request import Run


@dataclass(frozen=True)
class Table:
    files: Sequence[FileProfile]

    @classmethod
    def of(cls, run: Run) -> Self:
        """Where only a sample of a file is loaded, its counts are the sample's."""
        return cls([file.as_loaded() for file in run.files])

    def having(self, role: str) -> list[FileProfile]:
        return [file for file in self.files if file.role == role]

    @property
    def main(self) -> FileProfile:
        return next(iter(self.having("main")), self.files[0])

    @property
    def test(self) -> FileProfile | None:
        return next(iter(self.having("test")), None)

    @property
    def rows(self) -> int:
        return self.main.rows + sum(part.rows for part in self.having("part"))

    @cached_property
    def columns(self) -> dict[str, ColumnProfile]:
        """By name in `df`. A look-up's statistics are those of its own file."""
        columns = {column.name: column for column in self.main.columns}
        for part in self.having("part"):
            for column in part.columns:
                if column.name in columns:
                    columns[column.name] = _stacked(columns[column.name], column)
        for lookup in self.having("lookup"):
            for column in lookup.columns:
                if column.name in (names := self.joined_names[lookup.path]):
                    name = names[column.name]
                    columns[name] = _joined(column, name)
        return columns

    @cached_property
    def joined_names(self) -> dict[str, dict[str, str]]:
        """For each look-up's path, what its columns are called in `df`."""
        taken = {column.name for column in self.main.columns}
        joined: dict[str, dict[str, str]] = {}
        for lookup in self.having("lookup"):
            joined[lookup.path] = {}
            for column in lookup.columns:
                if lookup.join and column.name != lookup.join.lookup_column:
                    name = column.name
                    while name in taken:
                        name = f"{lookup.variable.removesuffix('_df')}_{name}"
                    taken.add(name)
                    joined[lookup.path][column.name] = name
        return joined

    def is_clock(self, name: str) -> bool:
        """Whether a column of numbers tells the time, as `year` does."""
        column = self.columns[name]
        is_named_so = re.fullmatch(r"(?i)year|yr|date|period|timestamp|年份?", name)
        return bool(is_named_so) and holds_numbers(column) and column.distinct > 2

    def named(self, *kinds: ColumnKind) -> list[str]:
        return [name for name, column in self.columns.items() if column.kind in kinds]


def file_name(file: FileProfile) -> str:
    return PurePosixPath(file.path).name


def holds_numbers(column: ColumnProfile) -> bool:
    return column.dtype.lower().startswith(("int", "uint", "float"))


def _joined(column: ColumnProfile, name: str) -> ColumnProfile:
    """What is unique in a look-up repeats in the main table, so there it is a category."""
    return column.replace(
        name=name, kind="category" if column.kind == "identifier" else column.kind
    )


def _stacked(first: ColumnProfile, second: ColumnProfile) -> ColumnProfile:
    """`distinct` is exact when both list all their values, and otherwise an estimate."""
    counts = Counter(dict(first.counts or [])) + Counter(dict(second.counts or []))
    ends = [end for end in (first.min, first.max, second.min, second.max) if end is not None]
    comparable = len({isinstance(end, str) for end in ends}) == 1
    never_repeats = all(
        c.kind == "identifier" or (c.counts and c.counts[0][1] == 1) for c in (first, second)
    )
    distinct = (
        first.distinct + second.distinct if never_repeats else max(first.distinct, second.distinct)
    )
    is_listed = all(len(c.counts or []) == c.distinct for c in (first, second))
    return first.replace(
        missing=first.missing + second.missing,
        distinct=len(counts) if is_listed else distinct,
        counts=counts.most_common() or None,
        min=min(ends) if comparable else None,
        max=max(ends) if comparable else None,
        whole=first.whole and second.whole,
        sum=None,
    )
