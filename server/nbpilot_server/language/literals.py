"""Finds the numbers and the dates in a text."""

import calendar
import re
from collections.abc import Iterator
from datetime import date
from typing import Any, NamedTuple

from nbpilot_protocols.specs import DatePart

_SMALL = "zero one two three four five six seven eight nine ten eleven twelve"
_NUMBER_WORDS = {word: number for number, word in enumerate(_SMALL.split())} | {
    "fourteen": 14,
    "fifteen": 15,
    "eighteen": 18,
    "twenty": 20,
    "thirty": 30,
    "fifty": 50,
    "sixty": 60,
    "ninety": 90,
    "once": 1,
    "twice": 2,
}
_SCALES = {"k": 1e3, "thousand": 1e3, "m": 1e6, "million": 1e6, "bn": 1e9, "billion": 1e9}
_ORDINALS = ["first", "second", "third", "fourth"]
_MONTHS = [name.lower() for name in calendar.month_name]
_DAYS = [name.lower() for name in calendar.day_name]

_MONTH_NAMES = [*_MONTHS[1:], "sept", *(name[:3] for name in _MONTHS[1:])]
_MONTH = rf"(?P<month>{'|'.join(_MONTH_NAMES)})\b(?:\.(?= \d))?"
_YEAR = r"(?P<year>(?:1[6-9]|2[01])\d\d)"
_OF_YEAR = rf"(?:,? (?:of )?{_YEAR})?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_NTH = rf"(?P<nth>{'|'.join(_ORDINALS)}|last|[1-4](?:st|nd|rd|th))"
_DATES = [
    rf"{_YEAR}(?P<mark>[-/])(?P<month>\d\d?)(?:(?P=mark)(?P<day>\d\d?))?",
    rf"(?P<one>\d\d?)(?P<mark>[-/.])(?P<other>\d\d?)(?P=mark){_YEAR}",
    rf"{_DAY} (?:of )?{_MONTH}{_OF_YEAR}",
    rf"{_MONTH}(?: {_DAY}(?!\d))?{_OF_YEAR}",
    rf"(?P<size>[qh])(?P<nth>[1-4])(?:[ ,/-]*(?:of )?{_YEAR})?",
    rf"{_YEAR}[ -]?(?P<size>[qh])(?P<nth>[1-4])",
    rf"{_NTH} (?P<size>quarter|half)(?:,? (?:of |in )?{_YEAR}|(?<!last quarter))",
]
_NUMBER = (
    r"(?P<money>[$€£¥] ?)?(?P<digits>(?:(?<![\w%])-)?(?:\d{1,3}(?:,\d{3})+|\d{1,18})(?:\.\d+)?"
    rf"|\.\d+|{'|'.join(_NUMBER_WORDS)})(?P<scale>(?<=\d)(?:k|(?-i:M)|bn)"
    r"| (?:thousand|million|billion))?"
    r"(?P<percent> ?%| per ?cent)?(?:(?![a-z])|(?<=\d)(?=(?:km|kg|kwh|h|min|g|mm|cm)\b))"
)


class Number(NamedTuple):
    value: float
    unit: str | None = None


class Span(NamedTuple):
    """Whole days, months or years. Without a year, it still has to be placed."""

    year: int | None
    first_month: int = 1
    last_month: int = 12
    day: int | None = None

    def days(self) -> tuple[date, date]:
        assert self.year
        end = calendar.monthrange(self.year, self.last_month)[1]
        first = date(self.year, self.first_month, self.day or 1)
        return first, date(self.year, self.last_month, self.day or end)


class Moment(NamedTuple):
    """One that recurs, such as Monday or 6pm."""

    part: DatePart
    value: int


class Literal(NamedTuple):
    start: int
    end: int
    role: str
    value: Any


def literals(text: str) -> Iterator[Literal]:
    for match in _matches(_NUMBER, text):
        if not re.search(r"(?i)\b(the|best|which|that|each|this) one$", text[: match.end()]):
            yield Literal(*match.span(), "number", _number(match))
    for pattern in _DATES:
        for match in _matches(rf"{pattern}(?!\w)", text):
            span = _span(match.groupdict())
            yield Literal(*match.span(), "span" if span else "unknown", span)
    for match in _matches(r"(?:(\d\d?)(?:st|nd|rd|th)|p(\d\d))(?!\w)", text):
        role = "nth" if match[1] else "quantile"
        yield Literal(*match.span(), role, int(match[1] or match[2]) / 100)
    for match in _matches(rf"({'|'.join(_DAYS)})s?(?!\w)", text):
        yield Literal(*match.span(), "moment", Moment("weekday", _DAYS.index(match[1].lower()) + 1))
    for match in _matches(r"(?:(1[0-2]|\d)(?::00)? ?([ap])m|([01]?\d|2[0-3]):00|noon)(?!\w)", text):
        hour = (
            int(match[1]) % 12 + 12 * (match[2].lower() == "p") if match[1] else int(match[3] or 12)
        )
        yield Literal(*match.span(), "moment", Moment("hour", hour))


def _matches(pattern: str, text: str) -> Iterator[re.Match[str]]:
    return re.finditer(rf"(?<![a-z0-9_]){pattern}", text, re.IGNORECASE)


def _number(match: re.Match[str]) -> Number:
    digits = match["digits"].lower().replace(",", "")
    value = _NUMBER_WORDS[digits] if digits in _NUMBER_WORDS else float(digits)
    value = round(value * _SCALES.get((match["scale"] or "").strip().lower(), 1), 12)
    unit = "money" if match["money"] else "percent" if match["percent"] else None
    return Number(int(value) if value == int(value) else value, unit)


def _span(parts: dict[str, Any]) -> Span | None:
    """None for a day that does not exist, and for one such as 03/04/2024 that may be either."""
    year, day, month = parts["year"] and int(parts["year"]), parts.get("day"), parts.get("month")
    if size := parts.get("size"):
        months, nth = 3 if size.lower()[0] == "q" else 6, parts["nth"].lower()
        place = int(nth[0]) if nth[0].isdigit() else [*_ORDINALS, "last"].index(nth) + 1
        last = 12 if nth == "last" else place * months
        return Span(year, last - months + 1, last) if last <= 12 else None
    if "one" in parts:
        month, day = sorted([parts["one"], parts["other"]], key=int)
        if int(day) <= 12 and int(day) != int(month):
            return None
    names = [name[:3] for name in _MONTHS]
    month = str(month).lower()
    number = int(month) if month.isdigit() else names.index(month[:3])
    try:
        date(year or 2000, number, int(day or 1))
    except ValueError:
        return None
    return Span(year, number, number, int(day) if day else None)
