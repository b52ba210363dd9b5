"""The statistics of a loaded table, safe to write as JSON."""

import math
import unicodedata
from typing import Any

import numpy as np
import pandas as pd

from nbpilot_client.intake.errors import cut, listed
from nbpilot_client.intake.kinds import judge
from nbpilot_client.intake.load import Loaded
from nbpilot_protocols.profile import ColumnProfile, FileProfile, Spelling

_ALL_COUNTS = 50
_TOP_COUNTS = 10
_EXAMPLES = 5
_MAX_TEXT = 200
_MAX_WARNINGS = 100
_STAND_INS = (-99, -999, -9999, -99999)


def describe(loaded: Loaded, path: str) -> FileProfile:
    columns = [
        _describe(name, loaded.table[name], spelling, is_first=position == 0)
        for position, (name, spelling) in enumerate(loaded.spellings.items())
    ]
    doubts = [doubt for column in columns if (doubt := _doubt(column, loaded.table[column.name]))]
    return FileProfile(
        path=path,
        rows=len(loaded.table),
        columns=columns,
        read_options={key: _safe(value) for key, value in loaded.options.items()},
        warnings=abridged(loaded.warnings + doubts),
        load_code=loaded.code,
    )


def abridged(warnings: list[str]) -> list[str]:
    if (surplus := len(warnings) - _MAX_WARNINGS) <= 1:
        return warnings
    return [*warnings[:_MAX_WARNINGS], f"There are {surplus:,} more warnings about columns."]


def _describe(name: str, column: pd.Series, spelling: Spelling, is_first: bool) -> ColumnProfile:
    values = column.dropna()
    counts = values.value_counts(sort=False)  # In order of appearance.
    commonest = counts.nlargest(_ALL_COUNTS if len(counts) <= _ALL_COUNTS else _TOP_COUNTS)
    facts: dict[str, Any] = {}
    if len(values) and values.dtype.kind in "ifM":
        facts = {"min": _safe(values.min()), "max": _safe(values.max())}
    if values.dtype.kind in "if":
        numbers = values.to_numpy()
        facts |= {"sum": _sum(numbers), "whole": bool((numbers == np.floor(numbers)).all())}
    return ColumnProfile(
        name=name,
        kind=judge(name, values, len(counts), is_first),
        dtype=str(column.dtype),
        missing=len(column) - len(values),
        distinct=len(counts),
        examples=[_safe(value) for value in counts.index[:_EXAMPLES]],
        counts=[(_safe(value), int(count)) for value, count in commonest.items()],
        spelling=spelling,
        **facts,
    )


def _sum(numbers: np.ndarray) -> float | int | None:
    total = float(numbers.sum(dtype="float64"))
    if numbers.dtype.kind == "i" and abs(total) < 2**62:
        return int(numbers.sum())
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
    if column.kind == "category" and column.dtype == "str" and column.distinct <= _ALL_COUNTS:
        if totals := [v for v, _ in column.counts or [] if v.lower() in ("total", "subtotal")]:
            return f"Column {column.name!r}: rows marked {totals[0]!r} were kept, but may be sums."
        spellings: dict[str, list[str]] = {}
        for value, _ in column.counts or []:
            spellings.setdefault(_plain_label(value), []).append(value)
        for key, alike in spellings.items():
            if len(alike) > 1 and len(key) > 1:
                return f"Column {column.name!r}: {listed(alike)} were kept apart, but look alike."
    return None


def _plain_label(value: str) -> str:
    return unicodedata.normalize("NFKC", value).casefold().rstrip(".")
