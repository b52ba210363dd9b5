"""What a column can stand for in an analysis."""

import re
from collections.abc import Iterable
from statistics import mode
from typing import Any

from nbpilot_protocols.profile import ColumnProfile
from nbpilot_server.table import Table, labels

_FEW_LEVELS = 12
_CONTROL = re.compile(
    r"(?i)(?:control|ctrl|ctl|cont|placebo|baseline|untreated|none|standard|usual care|hold ?out"
    r"|original|old|before|pre)(?:[ _-](?:group|arm|page|version))?"
)
_TRUTHS = dict.fromkeys(["true", "1", "yes", "y", "是"], True) | dict.fromkeys(
    ["false", "0", "no", "n", "否"], False
)


def is_amount(column: ColumnProfile) -> bool:
    return column.kind == "number" and column.distinct > 2


def is_level(column: ColumnProfile, rows: int) -> bool:
    """Whether its values can each be a group of rows."""
    if is_amount(column):
        return column.distinct <= min(_FEW_LEVELS, rows / 3)
    return column.kind != "datetime"


def truth(label: object) -> bool | None:
    """Whether a label means yes, if it means yes or no."""
    return _TRUTHS.get(str(label).casefold().removesuffix(".0"))


def yes_value(column: ColumnProfile) -> Any:
    """The value that means yes, if the column holds yes and no."""
    meanings = {truth(label): label for label, _ in column.counts or []}
    return meanings[True] if column.distinct == 2 and meanings.keys() == {True, False} else None


def spellings(column: ColumnProfile) -> dict[str, str]:
    """The usual spelling of each label that differs from it only in letter case.

    Short codes are left alone, as `Aa` and `AA` may be two things.
    """
    if column.dtype != "str":
        return {}
    words = [w for w in labels(column) if isinstance(w, str) and (w[2:] or truth(w) is not None)]
    # The commonest wins, among those that begin as most labels do, so that the labels sort alike.
    has_capitals = words and mode(word[0].isupper() for word in words)
    words.sort(key=lambda word: word[0].isupper() != has_capitals)
    usual = {word.casefold(): word for word in reversed(words)}
    return {word: usual[word.casefold()] for word in words if usual[word.casefold()] != word}


def control_value(values: Iterable[Any]) -> Any:
    """The one that stands for no treatment, if just one does."""
    values = list(values)
    found = [each for each in values if _CONTROL.fullmatch(str(each))]
    found = found or [each for each in values if truth(each) is False]
    return found[0] if len(found) == 1 else None


def clocks(table: Table) -> list[str]:
    """The columns that tell the time, dates and the most complete first."""
    dates = [name for name in table.named("datetime") if table.columns[name].distinct > 1]
    dates.sort(key=lambda name: table.columns[name].missing)
    return dates + [
        name
        for name, column in table.columns.items()
        if table.is_clock(name) or _counts_time(column, table.rows)
    ]


def _counts_time(column: ColumnProfile, rows: int) -> bool:
    """A column called `time` may hold durations, but those do not start in order."""
    is_named_so = column.name.lower() == "time" and is_amount(column) and column.distinct == rows
    return is_named_so and [column.min, *sorted(column.examples[1:])] == column.examples


def entity_key(table: Table) -> str:
    """A column that says whose row it is, where one entity has several rows."""
    for name in table.named("category", "number"):
        is_named_so = re.search(r"(?i:(?:^|[\W_])id|^(?:subject|patient))$|[a-z]I[dD]$", name)
        if is_named_so and 2 < table.columns[name].distinct <= table.rows / 2:
            return name
    return ""
