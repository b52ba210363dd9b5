"""Turns what a driver gives into the few Arrow types that every reader of Parquet agrees on."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from nbpilot_client.databases.engines.connection import NoDate

_EXACT_IN_FLOAT = 2**53
_LONGEST_BYTES = 32  # enough for a binary key or a hash
_DAYS_IN_MONTH = 30  # as PostgreSQL and DuckDB compare intervals
_YEARS = datetime(1, 1, 2), datetime(9999, 12, 31, 23, 59, 59, 999_999)
_NATIVE = ({bool}, {int}, {float}, {int, float}, {str}, {date}, {datetime}, {timedelta})


@dataclass
class Column:
    """A type is settled only once all rows are seen: SQLite's may differ from row to row, and
    NUMERIC may hold amounts or long codes."""

    name: str
    _types: set[pa.DataType] = field(default_factory=set)
    _no_dates: Counter[str] = field(default_factory=Counter)
    _has_long_numbers: bool = False
    _has_gaps: bool = False
    _has_long_bytes: bool = False

    def take(self, values: pa.Array | Sequence[Any]) -> pa.Array:
        array = self._of_arrow(values) if isinstance(values, pa.Array) else self._of_values(values)
        self._has_gaps |= bool(array.null_count)
        if array.null_count == len(array):
            return pa.nulls(len(array))
        if array.type == pa.int64():
            ends = pc.min_max(array).as_py().values()
            self._has_long_numbers |= max(map(abs, ends)) > _EXACT_IN_FLOAT
        self._types.add(array.type)
        return array

    @property
    def type(self) -> pa.DataType:
        if self._types == {pa.int64()} and self._has_long_numbers and self._has_gaps:
            return pa.string()  # pandas would round these keys to floats, and make some equal
        if len(self._types) == 1:
            return next(iter(self._types))
        return pa.float64() if self._types <= {pa.int64(), pa.float64()} else pa.string()

    def notes(self) -> list[str]:
        found = []
        if self._no_dates:
            said = ", ".join(map(repr, list(self._no_dates)[:3]))
            found.append(
                f"Column {self.name!r}: {self._no_dates.total():,} of its values are no day of the "
                f"calendar ({said}), and became missing."
            )
        if self._has_long_bytes:
            found.append(
                f"Column {self.name!r} is binary: only each value's size and hash are kept."
            )
        return found

    def _of_values(self, values: Sequence[Any]) -> pa.Array:
        kinds = set(map(type, values)) - {type(None)}
        if NoDate in kinds:
            self._no_dates.update(value for value in values if type(value) is NoDate)
            return self._of_values([None if type(v) is NoDate else v for v in values])
        if kinds == {Decimal}:
            is_whole = all(v is None or v.as_tuple().exponent == 0 for v in values)
            number = int if is_whole else float
            return self._of_values([None if v is None else number(v) for v in values])
        if kinds == {pa.MonthDayNano}:
            return pa.array([v and _duration(v) for v in values])
        if kinds in _NATIVE:
            try:
                return pa.array(values, from_pandas=True)  # NaN is a gap
            except (OverflowError, pa.ArrowInvalid):
                pass  # whole numbers too long for any type, which are codes
        return pa.array([None if v is None else self._text(v) for v in values], pa.string())

    def _of_arrow(self, array: pa.Array) -> pa.Array:
        kind, types = array.type, pa.types
        if types.is_date(kind) or types.is_timestamp(kind):
            return self._within_calendar(array)
        if types.is_dictionary(kind):
            return array.cast(pa.string())
        if types.is_float32(kind) or (types.is_decimal(kind) and kind.scale):
            return array.cast(pa.string()).cast(pa.float64())  # 0.1 stays 0.1
        if types.is_integer(kind) and kind != pa.uint64():
            return array.cast(pa.int64())
        if kind in (pa.bool_(), pa.float64(), pa.string()):
            return array
        return self._of_values(array.to_pylist())

    def _within_calendar(self, array: pa.Array) -> pa.Array:
        """DuckDB's `infinity` is the largest number that the type can hold."""
        is_date = pa.types.is_date(array.type)
        if not is_date and array.type.unit == "ns":
            array = array.cast(pa.timestamp("us", array.type.tz), safe=False)
        first, last = (pa.scalar(end.date() if is_date else end, array.type) for end in _YEARS)
        is_beyond = pc.or_(pc.less(array, first), pc.greater(array, last))
        if beyond := pc.sum(is_beyond).as_py():
            self._no_dates["infinity"] += beyond
        return pc.if_else(is_beyond, None, array)

    def _text(self, value: object) -> str:
        if isinstance(value, bytes) and len(value) > _LONGEST_BYTES:
            self._has_long_bytes = True
            return f"{len(value)} bytes, SHA-256 {hashlib.sha256(value).hexdigest()[:16]}"
        if isinstance(value, bytes):
            return f"\\x{value.hex()}"
        if isinstance(value, list | dict):
            return json.dumps(value, default=self._within_json, ensure_ascii=False)
        return str(value)

    def _within_json(self, value: object) -> object:
        return float(value) if isinstance(value, Decimal) else self._text(value)


def _duration(interval: pa.MonthDayNano) -> timedelta:
    days = interval.months * _DAYS_IN_MONTH + interval.days
    return timedelta(days, microseconds=interval.nanoseconds // 1000)
