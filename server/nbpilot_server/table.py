"""The one table, `df`, that the user's files add up to."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any

from typing_extensions import Self

from nbpilot_protocols.profile import ColumnKind, ColumnProfile, FileProfile
from nbpilot_protocols.request import Run
from nbpilot_server.errors import Unanswerable


@dataclass(frozen=True)
class Table:
    files: Sequence[FileProfile]
    selected: int | None = None
    """How many rows pass a filter."""
    remaining: Mapping[str, Mapping[str, int]] = field(default_factory=dict)
    """Each column's `missing` and `distinct` in those rows."""
    coded: Sequence[str] = ()
    """Labelled columns that are described as the numbers behind their labels."""
    unsampled: Sequence[FileProfile] = ()
    """The run's files in full, whatever `df` makes of them."""

    @classmethod
    def of(cls, run: Run) -> Self:
        """Where only a sample of a file is loaded, its counts are the sample's."""
        return cls([file.as_loaded() for file in run.files], unsampled=run.files)

    def narrowed(self, rows: int, remaining: Mapping[str, Mapping[str, int]]) -> Self:
        return replace(self, selected=rows, remaining=remaining)

    def with_codes(self, names: Sequence[str]) -> Self:
        return self if [*names] == [*self.coded] else replace(self, coded=names)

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
        if self.selected is not None:
            return self.selected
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
                    columns[names[column.name]] = _joined(column, names)
        columns |= {name: _as_codes(columns[name]) for name in self.coded}
        return columns | {
            name: columns[name].replace(**seen)
            for name, seen in self.remaining.items()
            if name in columns
        }

    @property
    def companions(self) -> list[str]:
        """The columns of `df` that are not data, and so not among `columns`."""
        of_main = [name for column in self.main.columns for name in column.companions]
        joined = [
            self.joined_names[lookup.path][name]
            for lookup in self.having("lookup")
            for column in lookup.columns
            for name in column.companions
        ]
        return of_main + joined

    def instants(self, name: str) -> str:
        """The column that puts the times of `name` in order, and measures between them."""
        return self.columns[name].instants or name

    def column(self, name: str, field: str) -> ColumnProfile:
        """The one that a spec's `field` names, in any letter case."""
        if name in self.columns:
            return self.columns[name]
        alike = [known for known in self.columns if known.casefold() == name.strip().casefold()]
        if len(alike) == 1:
            return self.columns[alike[0]]
        near = alike or get_close_matches(name, self.columns)
        hint = f" Did you mean {' or '.join(map(repr, near))}?" if near else ""
        raise Unanswerable(f"{field} names {name!r}, which is not a column of the data.{hint}")

    def names(self, names: Iterable[str], field: str) -> list[str]:
        return list(dict.fromkeys(self.column(name, field).name for name in names))

    @cached_property
    def joined_names(self) -> dict[str, dict[str, str]]:
        """For each look-up's path, what its columns are called in `df`."""
        taken = {name for column in self.main.columns for name in (column.name, *column.companions)}
        joined: dict[str, dict[str, str]] = {}
        lookups = self.having("lookup")
        # In a database, a name that several tables have, or could have, says nothing alone.
        shared = Counter(name for lookup in lookups if lookup.origin for name in _added(lookup))
        for lookup in lookups:
            joined[lookup.path] = {}
            for own in _added(lookup):
                name = own
                is_vague = bool(lookup.origin) and (shared[own] > 1 or own.casefold() == "name")
                while name in taken or (is_vague and name == own):
                    name = f"{lookup.variable.removesuffix('_df')}_{name}"
                taken.add(name)
                joined[lookup.path][own] = name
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


def labels(column: ColumnProfile) -> list[Any]:
    """The values that intake listed, commonest first. There may be more."""
    return list(dict.fromkeys([*(label for label, _ in column.counts or []), *column.labels]))


def has_unseen_labels(column: ColumnProfile) -> bool:
    return column.dtype == "str" and column.distinct > len(labels(column))


def _added(lookup: FileProfile) -> list[str]:
    """The columns that a join brings: all but its keys."""
    if lookup.join is None:
        return []
    keys = (lookup.join.lookup_column, *lookup.join.also.values())
    return [name for c in lookup.columns for name in (c.name, *c.companions) if name not in keys]


def _as_codes(column: ColumnProfile) -> ColumnProfile:
    codes, counted = column.codes, column.counts or []
    counts = [(codes[label], count) for label, count in counted if label in codes]
    numbers = [codes[label] for label in labels(column) if label in codes] or [*codes.values()]
    return column.replace(
        kind="number",
        dtype="float64",
        missing=column.missing + sum(count for label, count in counted if label not in codes),
        distinct=len(numbers),
        examples=numbers[:3],
        counts=counts,
        labels=(),
        min=min(numbers),
        max=max(numbers),
        whole=not any(number % 1 for number in numbers),
    )


def _joined(column: ColumnProfile, names: Mapping[str, str]) -> ColumnProfile:
    """What is unique in a look-up repeats in the main table, so there it is a category."""
    return column.replace(
        name=names[column.name],
        kind="category" if column.kind == "identifier" else column.kind,
        written=column.written and _joined(column.written, names),
        instants=column.instants and names[column.instants],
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
        labels=(*first.labels, *second.labels),
        min=min(ends) if comparable else None,
        max=max(ends) if comparable else None,
        whole=first.whole and second.whole,
        sum=None,
        written=first.written and second.written and _stacked(first.written, second.written),
        words=(Counter(dict(first.words)) + Counter(dict(second.words))).most_common(),
        spelt=_spelt(first, second) if is_listed else [],
    )


def _spelt(*columns: ColumnProfile) -> list[tuple[float, str]]:
    """A file that has no `spelt` writes its numbers as they print."""
    own = {number: text for column in columns for number, text in column.spelt}
    plain = {n: str(n) for column in columns for n, _ in column.counts or []} if own else {}
    return sorted((plain | own).items())
