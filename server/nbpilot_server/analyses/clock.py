"""The forms that time takes in a table: how each is found, read, and written back."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from nbpilot_protocols.profile import ColumnProfile
from nbpilot_protocols.specs.base import Period
from nbpilot_server.analyses.render import Source, literal
from nbpilot_server.naming import stems
from nbpilot_server.table import Table, holds_numbers, labels

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_PARTS = {
    "month": (r"months?|mon?|mth|mm|月份?", 12),
    "quarter": (r"quarter|qtr|qrt|q|季度", 4),
    "week": (r"week|wk|周", 53),
    "day": (r"day|dd|day ?of ?month|日", 31),
    "hour": (r"hour|hr", 23),
}
_MARKED: dict[str, Period] = {"Q": "quarter", "M": "month", "W": "week"}
_MARKED_PERIOD = re.compile(r"(?i)(?=.*\d{4})(?:\d{4}\W?)?([QMW])\d\d?(?:\W\d{4})?")
_NUMBERED = re.compile(r"([^\W\d]*[ _.]?)(\d+)(?:(?<=\d{4})(?:[-/]\d\d|[-/]\d{4}| \[\w+\]))?")
_DATE_FORMATS = (
    *("%Y-%m", "%Y-%m-%d", "%Y-%m-%d %H:%M:%S", "%Y/%m", "%Y/%m/%d", "%Y_%m", "%m/%Y", "%m-%Y"),
    *("%b %Y", "%B %Y", "%b-%Y", "%b-%y", "%b %y", "%Y %b", "%Y-%b", "%Y年%m月", "%d.%m.%Y"),
    *("%m/%d/%Y", "%m/%d/%y", "%d/%m/%Y", "%m/%y"),
)


@dataclass(frozen=True)
class Clock:
    read: Source
    """The times of the rows of `table`."""
    written: dict[str, Source]
    """The columns that show the times in `when`, as the table would."""
    is_dated: bool = True
    """If not, times are plain numbers."""
    unit: Period | None = None
    """What the form itself says: the finest period of dates, or what 1 is among numbers."""
    hours: Source | None = None
    """If the offset changes, a clock skips and repeats hours. These times keep the latest one."""


def clock(time: ColumnProfile, parts: Sequence[ColumnProfile] = ()) -> Clock | None:
    """None if the column does not tell the time."""
    column = f"table[{literal(time.name)}]"
    if parts:
        return _in_parts(time, parts)
    if time.kind == "datetime":
        local = ".dt.tz_localize(None)" * ("," in time.dtype)
        utc = f"table[{literal(time.instants or time.name)}].dt.tz_convert(None)"
        hours = Source(f"{utc}.pipe(lambda utc: utc + ({column + local} - utc)[utc.idxmax()])")
        may_change = time.instants or (local and "UTC" not in time.dtype)
        written = {time.name: Source("when")}
        return Clock(Source(column + local), written, hours=hours if may_change else None)
    if holds_numbers(time):
        return _in_numbers(time, f"{column}.astype(float)")
    texts = [str(each) for each in _values(time)]
    return _in_words(time.name, column, texts) if texts else None


def of_names(name: str, columns: Sequence[str]) -> ColumnProfile:
    """The column that the names of `columns` become when the table is made long."""
    return ColumnProfile(
        name=name,
        kind="category",
        dtype="str",
        missing=0,
        distinct=len(columns),
        examples=[*columns],
    )


def holds_years(column: ColumnProfile) -> bool:
    low, high = _range(column)
    is_named_so = bool({"year", "yr", "fy", "年"} & set(stems(column.name)))
    return low >= 1000 and high < 2200 and (is_named_so or (low >= 1600 and high < 2100))


def part_of_year(column: ColumnProfile) -> str | None:
    """ "month" for a column that holds the months of a year, and so on."""
    if not holds_numbers(column):
        texts = [str(each).casefold() for each in _values(column)]
        if texts and all(re.fullmatch(r"q(?:tr|uarter)? ?[1-4]", text) for text in texts):
            return "quarter"
        if texts and all(
            text[:3] in _MONTHS and re.fullmatch(r"[a-z]{3,9}\.?", text) for text in texts
        ):
            return "month"
        numbers = [int(text) if text.isdecimal() else -1 for text in texts] or [-1]
        low, high = float(min(numbers)), float(max(numbers))
    else:
        low, high = _range(column) if column.whole else (-1, -1)
    name = re.sub(r"[\W_]+", " ", column.name).casefold()
    for part, (spelt, most) in _PARTS.items():
        if low >= 0 and high <= most and re.fullmatch(rf"(?:\w+ )?(?:{spelt})(?: n\w+)?", name):
            return part
    return None


def parts_beside(table: Table, taken: Sequence[str]) -> list[str]:
    """The columns that tell the time within a year."""
    free = [each for each in table.columns.values() if each.name not in taken and each.distinct > 1]
    found = {part_of_year(each): each.name for each in reversed(free)}
    options = ("month day hour", "month day", "week", "month", "quarter")
    fitting = (each for each in map(str.split, options) if found.keys() >= set(each))
    return [found[part] for part in next(fitting, [])]


def _values(column: ColumnProfile) -> list[Any]:
    return [*labels(column), *column.examples]


def _range(column: ColumnProfile) -> tuple[float, float]:
    if isinstance(column.min, int | float) and isinstance(column.max, int | float):
        return column.min, column.max
    return -1, -1


def _dates(year: str, unit: str, number: str, **finer: str) -> Source:
    """The first day of the `number`th `unit` of the year."""
    parts = {
        "year": year,
        "month": f"3 * {number} - 2" if unit == "quarter" else number,
        "day": "1",
    }
    parts |= {"month": "1", "day": "4"} if unit == "week" else finer
    listed = "".join(f'        "{name}": {part},\n' for name, part in parts.items())
    dates = f'pd.to_datetime(\n    {{\n{listed}    }},\n    errors="coerce",\n)'
    if unit == "week":  # the first has 4 January in it
        dates += f'.dt.to_period("W").dt.start_time + pd.to_timedelta(7 * ({number} - 1), "D")'
    return Source(dates)


def _digits(column: str, pattern: str) -> str:
    return f'{column}.str.extract(r"{pattern}")[0].astype(float)'


def _in_parts(year: ColumnProfile, parts: Sequence[ColumnProfile]) -> Clock | None:
    read: dict[Any, str] = {}
    written = {year.name: "when.year"}
    for each in parts:
        part, column = part_of_year(each), f"table[{literal(each.name)}]"
        written[each.name] = "when.isocalendar().week.array" if part == "week" else f"when.{part}"
        texts = [str(value) for value in _values(each)]
        if holds_numbers(each) or texts[0].isdecimal():
            read[part] = f"{column}.astype(float)"
        elif part == "quarter":
            read[part] = _digits(column, r"(\d)")
            written[each.name] = f"{literal(texts[0][:-1])} + when.quarter.astype(str)"
        else:
            read[part] = f'pd.to_datetime({column}.str[:3], format="%b", errors="coerce").dt.month'
            written[each.name] = f'when.strftime("{"%B" if max(map(len, texts)) > 4 else "%b"}")'
    order = [part for part in _PARTS if part in read]
    if len(order) != len(parts) or " ".join(order) not in ("quarter", "week", *_MONTH_DOWN):
        return None
    if order == ["week"]:
        written[year.name] = "when.isocalendar().year.array"
    unit: Any = order[-1]
    years = f"table[{literal(year.name)}].astype(float)"
    dates = _dates(years, order[0], read.pop(order[0]), **read)
    return Clock(dates, {name: Source(each) for name, each in written.items()}, unit=unit)


_MONTH_DOWN = ("month", "month day", "month day hour")


def _in_numbers(time: ColumnProfile, column: str) -> Clock:
    (low, high), values = _range(time), _values(time)

    def dated(unit: Period, year: str, number: str, written: str) -> Clock:
        return Clock(_dates(year, unit, number), {time.name: Source(written)}, unit=unit)

    units: tuple[tuple[Period, int, int], ...] = (("quarter", 4, 10), ("month", 12, 100))
    for unit, most, base in units:
        is_coded = 1900 * base < low < high < 2100 * base
        if time.whole and is_coded and all(1 <= value % base <= most for value in values):  # 202103
            written = f"when.year * {base} + when.{unit}"
            return dated(unit, f"{column} // {base}", f"{column} % {base}", written)
        if time.whole or not holds_years(time):
            continue
        year, shares = f"{column} // 1", [value % 1 for value in values]
        if all(round(share * base, 1) in range(1, most + 1) for share in shares):  # 2021.03
            written = f"when.year + when.{unit} / {base}"
            if time.distinct <= most * (high - low + 1):
                return dated(unit, year, f"({column} % 1 * {base}).round()", written)
        steps = [(value - low) * most for value in values]  # 2021.167, as R writes March
        is_dense = 0.6 < (time.distinct - 1) / max(high - low, 1e-9) / most < 1.05
        if is_dense and all(abs(step - round(step)) < 0.1 for step in steps):
            written = f"when.year + (when.{unit} - 1) / {most}"
            return dated(unit, year, f"({column} % 1 * {most} + 1.1) // 1", written)
    named = "year" if holds_years(time) else _named_unit(time.name)
    return Clock(Source(column), {time.name: Source("when")}, is_dated=False, unit=named)


def _named_unit(name: str) -> Period | None:
    units: tuple[Period, ...] = ("year", "quarter", "month", "week", "day", "hour")
    words = {"week" if word == "wk" else word for word in stems(name)}
    return next((unit for unit in units if unit in words), None)


def _in_words(name: str, column: str, texts: list[str]) -> Clock | None:
    def most(matches: Sequence[object]) -> bool:
        """A table may end with a row such as "Total"."""
        return sum(map(bool, matches)) > 0.8 * len(texts)

    if most(marked := [_MARKED_PERIOD.fullmatch(text) for text in texts]):  # 2021 Q1
        first = next(filter(None, marked))
        unit = _MARKED[first[1].upper()]
        year, part = {"quarter": ("%Y", "%q"), "month": ("%Y", "%m"), "week": ("%G", "%V")}[unit]
        pattern = re.sub(r"\d+", part, re.sub(r"\d{4}", year, first[0].replace("%", " ")))
        periods = 'when.to_period("Q")' if unit == "quarter" else "when"
        dates = _dates(_digits(column, r"(\d{4})"), unit, _digits(column, r"(?i)[QMW](\d+)"))
        return Clock(dates, {name: Source(f"{periods}.strftime({literal(pattern)})")}, unit=unit)
    for form in _DATE_FORMATS:
        if all(_fits(text, form) for text in texts):
            read = f'pd.to_datetime({column}, format="{form}", errors="coerce")'
            return Clock(Source(read), {name: Source("when")})
    numbered = [_NUMBERED.fullmatch(text) for text in texts]  # FY2021, 2020/21, Week 3
    if not most(numbered) or len(prefixes := {each[1] for each in numbered if each}) > 1:
        return None
    is_years = all(1600 <= int(each[2]) < 2200 for each in numbered if each)
    named = "year" if is_years else _named_unit(f"{name} {min(prefixes)}")
    if not named and min(prefixes).casefold().strip(" _.") not in ("d", "t", "period"):
        return None
    return Clock(Source(_digits(column, r"(\d+)")), {name: Source("when")}, False, named)


def _fits(text: str, form: str) -> bool:
    with suppress(ValueError):
        return bool(datetime.strptime(text, form))
    return False
