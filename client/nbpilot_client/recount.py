"""Puts new files' counts into the criteria that compare a table with what intake counted."""

import ast
import re

from nbpilot_protocols.profile import FileProfile

_ROWS = re.compile(r'((?:\blen\(\w+\)|\.shape(?:\[0\])?|\["rows"\]\.max\(\)) == \(?)(\d+)\b')
_ALL_GAPS = re.compile(r'^(overview\["missing"\]\.sum\(\)(?: \+ .+)? == )(\d+)$')
_STRING = "|".join(rf"{quote}(?:\\.|[^{quote}\\])*{quote}" for quote in "'\"")
_COLUMN_GAPS = re.compile(rf"(\b(df|whole)\[({_STRING})\]\.isna\(\)\.sum\(\) == )(\d+)\b")


def recounted(expression: str, old: list[FileProfile], new: list[FileProfile]) -> str:
    """A number changes only if it is what the old files had of the thing that it counts."""
    rows = dict(zip(_row_counts(old), _row_counts(new), strict=True))

    def all_rows(match: re.Match[str]) -> str:
        return f"{match[1]}{rows.get(int(match[2]), match[2])}"

    def all_gaps(match: re.Match[str]) -> str:
        before, after = (_gaps(_loaded(files)) for files in (old, new))
        return f"{match[1]}{after}" if int(match[2]) == before else match[0]

    def column_gaps(match: re.Match[str]) -> str:
        views = (files if match[2] == "whole" else _loaded(files) for files in (old, new))
        before, after = (_gaps(files, ast.literal_eval(match[3])) for files in views)
        return f"{match[1]}{after}" if int(match[4]) == before else match[0]

    expression = _ROWS.sub(all_rows, expression)
    return _COLUMN_GAPS.sub(column_gaps, _ALL_GAPS.sub(all_gaps, expression))


def _row_counts(files: list[FileProfile]) -> list[int]:
    """Of each file and of the stacked table, whole and as loaded."""
    counts = []
    for view in (files, _loaded(files)):
        counts += [file.rows for file in view]
        counts.append(sum(file.rows for file in _stacked(view)))
    return counts


def _gaps(files: list[FileProfile], name: str | None = None) -> int:
    columns = (column for file in _stacked(files) for column in file.columns)
    return sum(column.missing for column in columns if name in (None, column.name))


def _loaded(files: list[FileProfile]) -> list[FileProfile]:
    return [file.as_loaded() for file in files]


def _stacked(files: list[FileProfile]) -> list[FileProfile]:
    return [file for file in files if file.role in ("main", "part")]
