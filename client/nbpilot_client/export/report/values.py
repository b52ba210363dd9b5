"""What a table's text stands for in a spreadsheet. What is in doubt stays text."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import NamedTuple

from nbpilot_client.export.grids import unguarded
from nbpilot_client.export.report.digits import NUMBER
from nbpilot_client.export.report.tables import Tidier


class Formatted(NamedTuple):
    """A number that was printed for a reader, such as `$1,200` or `12.5%`."""

    number: float
    format: str


Value = str | float | bool | date | Formatted | None

_EXACT = 10**15  # a spreadsheet keeps fifteen digits
_MOMENT = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d(?:\.\d{3}|\.\d{6})?)?)?", re.ASCII)
_FORMATTED = re.compile(
    r"(?P<minus>-)?\+?(?P<sign>[$€£¥₹])?(?P<number>(?:\d{1,3}(?:,\d{3}){1,4}|\d{1,15})"
    r"(?:\.(?P<decimals>\d+))?)(?P<unit>%| [^\W\d]{1,7})?",
    re.ASCII,
)
_FIRST_DAY = datetime(1900, 3, 1)  # spreadsheets disagree about the days before it


def reader_of(
    name: str, texts: Sequence[str], tidier: Tidier, is_shown: bool
) -> Callable[[str], Value]:
    """A column of codes is text throughout, even where a code looks like a number.

    Only in a column that `is_shown` as figures may numbers have separators and units.
    """
    column, distinct = tidier.columns.get(name), set(texts) - {""}
    odd = [text for text in distinct if NUMBER.fullmatch(text) and not _is_as_printed(text)]
    has_codes = any(re.fullmatch(r"0\d+|\+\d{5,}|\d{16,}", text) for text in distinct)
    is_of_text = column is not None and column.dtype in ("str", "category")
    if has_codes or (odd and all(map(tidier.is_label, distinct))):
        return _text
    if is_of_text and _may_be_own(distinct, name, tidier):
        return _text
    return _shown_value if is_shown else _value


def _shown_value(text: str) -> Value:
    if NUMBER.fullmatch(text) or not (match := _FORMATTED.fullmatch(text)):
        return _value(text)
    number = float((match["minus"] or "") + match["number"].replace(",", ""))
    digits = f"#,##0.{'0' * len(match['decimals'] or '')}".removesuffix(".")
    if match["unit"] == "%":
        return Formatted(number / 100, f"{digits}%")
    before, after = (f'"{unit}"' if unit else "" for unit in match.group("sign", "unit"))
    return Formatted(number, before + digits + after)


def _may_be_own(texts: set[str], name: str, tidier: Tidier) -> bool:
    """A count of the column's values may have its name too."""
    column = tidier.columns[name]
    labels = {*column.labels, *(str(label) for label, _ in column.counts or [])}
    return len(labels) < column.distinct or any(unguarded(text) in labels for text in texts)


def _is_as_printed(number: str) -> bool:
    return number in (repr(float(number)), f"{float(number):.0f}")


def _text(text: str) -> Value:
    return unguarded(text) or None


def _value(text: str) -> Value:
    if NUMBER.fullmatch(text) and (abs(float(text)) < _EXACT or "e+" in text):
        return number if abs(number := float(text)) < 1e308 else text
    if text in ("True", "False"):
        return text == "True"
    if _MOMENT.fullmatch(text):
        with suppress(ValueError):
            if (moment := datetime.fromisoformat(text)) >= _FIRST_DAY:
                return moment if ":" in text else moment.date()
    return _text(text)
