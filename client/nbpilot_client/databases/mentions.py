"""Finds the tables and columns that a problem names. It has only the catalog to go by."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from nbpilot_client.databases.catalog import Table, stems

_LONGEST_NAME = 8
_GROUPING = {"by", "per", "each", "every", "which", "across"}
_TARGETING = {"predict", "forecast", "classify", "explain"}
_OF_TIME = set(
    stems(
        "date time hour day week weekday month quarter year hourly daily weekly monthly quarterly "
        "yearly annual forecast trend growth cohort retention january february march april june "
        "july august september october november december"
    )
)
# Every question has these, so a column of that name only breaks a tie.
_OF_QUESTIONS = _OF_TIME | set(
    stems("total sum count number average mean median min max top share rate value data row table")
)
_FILLERS = _GROUPING | set(
    stems(
        "a an and are as at be do does for from has have how id in is it many most much no not of "
        "on or than that the there to was were what when where who with"
    )
)
_DATED = re.compile(r"(?i)date|time|year|month|_(at|on|day)\b")
_COUNTED = re.compile(r"(?i)int|num|dec|real|float|double|money|bool|bit|^$")


@dataclass(frozen=True)
class Mention:
    owners: frozenset[Table]
    """The tables of that name, or with such a column."""
    is_firm: bool = True
    """If not, it may be an ordinary word."""
    is_name: bool = False
    """Of a table."""
    subjects: frozenset[Table] = frozenset()
    """The owners in which it could be what is counted, added up or predicted."""


def mentions(problem: str, tables: set[Table]) -> list[Mention]:
    index, words = _Index(tables), stems(problem)
    found = list(_named(words, index))
    if any(word in _OF_TIME or re.fullmatch(r"(19|20)\d\d", word) for word in words):
        found.append(Mention(frozenset(index.dated), is_firm=False))
    return [mention for mention in dict.fromkeys(found) if mention.owners]


def is_dated(table: Table) -> bool:
    return any(_DATED.search(f"{name} {kind}") for name, kind in table.columns.items())


class _Index:
    def __init__(self, tables: set[Table]) -> None:
        self.names: dict[str, set[Table]] = defaultdict(set)
        self.columns: dict[str, set[Table]] = defaultdict(set)
        self.parts: dict[str, set[Table]] = defaultdict(set)
        self.amounts: dict[str, set[Table]] = defaultdict(set)
        self.dated = {table for table in tables if is_dated(table)}
        for table in tables:
            for name in (table.name, table.label):
                self.names["".join(stems(name))].add(table)
            keys = {column for key in table.keys for column in key.columns}
            for name, kind in table.columns.items():
                words = stems(name)
                self.columns["".join(words)].add(table)
                for word in words:
                    self.parts[word].add(table)
                if _COUNTED.search(kind) and name not in keys and words[-1:] != ["id"]:
                    for word in ("".join(words), *words):
                        self.amounts[word].add(table)


def _named(words: list[str], index: _Index) -> Iterator[Mention]:
    """The longest name wins. A word that is no name may still be part of a column's."""
    at = 0
    while at < len(words):
        ends = range(min(len(words), at + _LONGEST_NAME), at, -1)
        names = ((end, "".join(words[at:end])) for end in ends)
        known = ((end, name) for end, name in names if name in index.names or name in index.columns)
        end, name = next(known, (at + 1, words[at]))
        before, at = words[at - 1] if at else "", end
        if name in _FILLERS or (name in _OF_QUESTIONS and words[end : end + 1] == ["of"]):
            continue
        tables, columns = index.names.get(name, set()), index.columns.get(name, set())
        is_firm = bool(tables) or name not in _OF_QUESTIONS
        # A column that refers to the table of its own name adds nothing to that table.
        columns = {t for t in columns if not any(key.parent in tables for key in t.keys)}
        owners = tables | columns or (index.parts.get(name, set()) if is_firm else set())
        subjects = owners if before in _TARGETING else tables | index.amounts.get(name, set())
        if before in _GROUPING:
            subjects = set()
        yield Mention(
            frozenset(owners), is_firm, not columns and bool(tables), frozenset(subjects & owners)
        )
