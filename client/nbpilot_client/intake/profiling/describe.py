"""The statistics of a loaded table, safe to write as JSON."""

import math
import unicodedata
from collections import Counter
from typing import Any

import numpy as np
import pandas as pd

from nbpilot_client.intake.chunks.spool import Spool, in_chunks
from nbpilot_client.intake.errors import abridged, cut, listed
from nbpilot_client.intake.load import Loaded
from nbpilot_client.intake.profiling.kinds import judge
from nbpilot_client.intake.profiling.tally import ALL_COUNTS, Tally, tallies, tally
from nbpilot_protocols.profile import ColumnKind, ColumnProfile, FileProfile, Spelling

_MAX_TEXT = 200
_MAX_LABEL = 100
_FIRST_ROWS = 3
_NOT_COUNTED = ("spelt", "instants", "description", "codes", "is_origin")
_STAND_INS = (-99, -999, -9999, -99999)


def describe(loaded: Loaded, path: str) -> FileProfile:
    table = loaded.table
    found: dict[str, ColumnProfile] = {}
    doubts = []
    for name, counted in tallies(table):
        spelling = loaded.spellings.get(name)  # A companion has none.
        kind = judge(name, counted, is_first=not found)
        found[name] = _column(name, kind, spelling, counted, len(table))
        if spelling and (doubt := _doubt(found[name], counted.values)):
            doubts.append(doubt)
    columns = []
    for name, companions in loaded.companions.items():
        column = found[name].replace(**loaded.known[name])
        if companions.written:
            column = _with_written(column, found[companions.written], table)
        columns.append(column)
    return FileProfile(
        path=path,
        rows=len(loaded.table),
        columns=columns,
        first_rows=_first_rows(next(in_chunks(table)), list(loaded.spellings)),
        quartiles=quartiles(table) if isinstance(table, pd.DataFrame) else {},
        read_with=loaded.read_with if loaded.read_with.wire() else None,
        read_options={key: _safe(value) for key, value in loaded.options.items()},
        warnings=abridged(loaded.warnings + doubts),
        load_code=loaded.code,
    )


def describe_sample(sample: pd.DataFrame, whole: list[ColumnProfile]) -> list[ColumnProfile]:
    """Kinds stay the whole table's: a key that repeats there can look unique in a sample."""

    def described(column: ColumnProfile) -> ColumnProfile:
        name = column.name
        counted = _column(name, column.kind, column.spelling, tally(sample[name]), len(sample))
        found = counted.replace(**{field: getattr(column, field) for field in _NOT_COUNTED})
        return _with_written(found, described(column.written), sample) if column.written else found

    return [described(column) for column in whole]


def _with_written(
    column: ColumnProfile, written: ColumnProfile, table: pd.DataFrame | Spool
) -> ColumnProfile:
    names = [column.name, written.name]
    words: Counter[str] = Counter()
    for chunk in table.chunks(names) if isinstance(table, Spool) else [table]:
        words.update(chunk[written.name][chunk[column.name].isna()].dropna())
    commonest = [(_safe(word), count) for word, count in words.most_common(ALL_COUNTS)]
    return column.replace(written=written.replace(kind="category", labels=()), words=commonest)


def quartiles(table: pd.DataFrame) -> dict[str, list[float]]:
    found = {}
    for name, column in table.items():
        if column.dtype.kind in "if":
            numbers = column.to_numpy("float64", na_value=np.nan)
            if len(finite := numbers[np.isfinite(numbers)]):
                finite.sort()  # Faster than the partition that `quantile` would need.
                found[str(name)] = np.quantile(finite, [0.25, 0.5, 0.75]).tolist()
    return found


def _first_rows(table: pd.DataFrame, names: list[str]) -> list[list[Any]]:
    start = table.head(_FIRST_ROWS)[names].astype(object)
    is_shown = start.notna() & ~start.isin([math.inf, -math.inf])
    rows: list[list[Any]] = _safe(np.where(is_shown, start, np.array(None)).tolist())
    return rows


def _column(
    name: str, kind: ColumnKind, spelling: Spelling | None, found: Tally, rows: int
) -> ColumnProfile:
    further = (label for label, _ in found.ranked[len(found.commonest) :])
    return ColumnProfile(
        name=name,
        kind=kind,
        dtype=found.dtype,
        missing=rows - found.count,
        distinct=found.distinct,
        examples=_safe(found.examples),
        counts=[(_safe(value), count) for value, count in found.commonest],
        labels=tuple(label for label in further if len(label) <= _MAX_LABEL),
        min=_safe(found.min),
        max=_safe(found.max),
        sum=_rounded(found.sum),
        whole=found.whole,
        spelling=spelling,
    )


def _rounded(total: float | int | None) -> float | int | None:
    if total is None or (isinstance(total, int) and abs(total) < 2**62):
        return total
    # Fewer digits hide the rounding noise, which depends on the order of the rows.
    return float(f"{total:.14g}") if math.isfinite(total) else None


def _safe(value: Any) -> Any:
    match value:
        case str():
            return cut(value, _MAX_TEXT)
        case pd.Timestamp():
            return value.isoformat()
        case np.generic():
            return value.item()
        case type():
            return value.__name__
        case dict():
            return {str(key): _safe(item) for key, item in value.items()}
        case list() | range():
            return [_safe(item) for item in value]
    return value


def _doubt(column: ColumnProfile, values: pd.Series) -> str | None:
    """What may be wrong with values that were left as they are."""
    if (
        column.min in _STAND_INS
        and column.distinct > 2
        and not values.between(float(column.min), 0, inclusive="neither").any()
    ):
        return f"Column {column.name!r}: {column.min} was kept, but may stand for a missing value."
    if column.kind == "category" and column.dtype == "str" and column.distinct <= ALL_COUNTS:
        spellings: dict[str, list[str]] = {}
        for value, _ in column.counts or []:
            spellings.setdefault(_plain_label(value), []).append(value)
        for key, alike in spellings.items():
            if len(alike) > 1 and len(key) > 1:
                return f"Column {column.name!r}: {listed(alike)} look alike, and are loaded as is."
    return None


def _plain_label(value: str) -> str:
    return unicodedata.normalize("NFKC", value).casefold().rstrip(".")
