"""Reads dates and times. The formats are spelled out, so no row is parsed by a guess of its own."""

import re
from dataclasses import dataclass

import pandas as pd

from nbpilot_client.intake.cells import name_words
from nbpilot_client.intake.code import Conversion
from nbpilot_client.intake.columns.finding import (
    Finding,
    Habits,
    about_failures,
    distinct,
    few_failed,
)
from nbpilot_protocols.profile import Spelling

_ZONE = r" ?(?:Z|UTC|GMT|[-+]\d\d(?::?\d\d)?)"
_TIME = re.compile(
    r"(?P<gap>T|,? +)\d\d?:\d\d(?P<seconds>:\d\d)?(?P<fraction>\.\d+)?"
    rf"(?P<half> ?[AaPp][Mm])?(?P<zone>{_ZONE})?$"
)
_ISO = r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?: ?Z| ?[-+]\d\d(?::?\d\d)?)?)?"
_MONTH = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_DATE_WORDS = {"date", "datetime", "timestamp", "dob", "datum", "fecha", "日期"}
_EVENT_WORDS = {"day", "when", "created", "updated", "modified", "joined", "born", "ts"}
_AMOUNT_WORDS = {"to", "per", "since", "until", "days", "id", "diff"}  # "Sales to date".
_MAX_FORMATS = 4
# The span of each way to count time, from about 1970 to about 2060.
_COUNTS: list[tuple[float, float, dict[str, str], str]] = [
    (25_000, 60_000, {"unit": "D", "origin": "1899-12-30"}, "spreadsheet day numbers"),
    (3e8, 3e9, {"unit": "s"}, "seconds since 1970"),
    (3e11, 3e12, {"unit": "ms"}, "milliseconds since 1970"),
]


@dataclass
class _Reading:
    formats: list[str]
    parsed: pd.Series


def has_date_name(name: str) -> bool:
    words = name_words(name)
    if not words or _AMOUNT_WORDS.intersection(words):
        return False
    is_event = words[-1] == "at" or (len(words) == 1 and words[0] in _EVENT_WORDS)
    return is_event or words[0] in _DATE_WORDS or words[-1] in _DATE_WORDS


def as_counted_dates(name: str, values: pd.Series) -> Finding | None:
    """Dates written as numbers. Only a name or another file can vouch for these."""
    if not all(part.str.fullmatch(r"\d+(?:\.\d+)?").all() for part in (values.head(20), values)):
        return None
    written = distinct(values)
    spelling = Spelling(holds="datetime")
    if written.str.fullmatch(r"(?:19|20)\d{6}").all():
        if pd.to_datetime(written, format="%Y%m%d", errors="coerce").hasnans:
            return None
        return Finding(spelling, Conversion("", "pd.to_datetime", {"format": "%Y%m%d"}))
    numbers = written.astype("float64")
    for low, high, options, what in _COUNTS:
        if numbers.between(low, high).all():
            conversion = Conversion('.astype("float64")', "pd.to_datetime", options)
            if options["unit"] == "D" and (numbers % 1).any():  # A fraction of a day is inexact.
                seconds = conversion.methods + ".mul(86400).round()"
                conversion = Conversion(seconds, "pd.to_datetime", options | {"unit": "s"})
            return Finding(spelling, conversion, warnings=[f"Column {name!r} was read as {what}."])
    return None


def as_dates(name: str, values: pd.Series, habits: Habits, insist: bool) -> Finding | None:
    """`values` are stripped and hold no gaps. `insist` accepts any number of failures."""
    probe = values.iloc[:: max(1, len(values) // 20)].tolist()
    if not insist and sum(_format(value, False) is not None for value in probe) <= len(probe) / 2:
        return None
    written = distinct(values)
    utc = bool(written.str.contains(rf":\d\d(?:\.\d+)?(?: ?[AaPp][Mm])?{_ZONE}$").any())
    by_month, by_day = _read(written, False, utc), None
    if any(found.startswith("%m") for found in by_month.formats) or by_month.parsed.hasnans:
        by_day = _read(written, True, utc)

    finding = Finding(Spelling(holds="datetime"))
    reading = by_month
    if by_day and by_day.formats != by_month.formats:
        lead = by_day.parsed.count() - by_month.parsed.count()
        day_first = lead > 0
        if lead == 0:
            day_first = _settle_order(name, written, by_day, habits, finding)
        finding.spelling = finding.spelling.replace(day_first=bool(day_first))
        reading = by_day if day_first else by_month

    failed = values[values.isin(written[reading.parsed.isna()])]
    formats = reading.formats or ["ISO8601"]
    # "2010-11" is as likely a season as a month, and one failure shows which.
    tolerable = few_failed(len(failed), len(values)) and (failed.empty or formats != ["%Y-%m"])
    if not insist and not tolerable:
        return None
    options: dict[str, object] = {"format": formats[0]} | ({"utc": True} if utc else {})
    if len(failed) or len(formats) > 1:
        options["errors"] = "coerce"
    finding.conversion = Conversion("", "pd.to_datetime", options, tuple(formats[1:]))
    if formats == ["ISO8601"] and failed.empty:
        finding.marks = (None, None)  # A workbook's reader gives these as dates already.
    if len(failed):
        finding.failures = about_failures(failed, "a date")
    if any("%y" in found for found in formats):
        finding.warnings.append(f"Column {name!r}: two-digit years were read as 1969 to 2068.")
    return finding


def _settle_order(
    name: str, written: pd.Series, by_day: _Reading, habits: Habits, finding: Finding
) -> bool:
    """Whether the day comes first, when either order fits as many values."""
    if any(found.startswith("%d.") for found in by_day.formats):
        return True  # Nobody writes month first with dots.
    finding.is_open = True
    if habits.day_first is not None:
        return habits.day_first
    dates = by_day.parsed.dropna().dt
    is_monthly = bool((dates.day == 1).all()) and dates.year.nunique() > 1
    day_first = habits.continental or habits.decimal == "," or is_monthly
    finding.spelling = finding.spelling.replace(guessed=True)
    finding.warnings.append(
        f"Column {name!r} is ambiguous: dates such as {written.iloc[0]!r} were read with the "
        f"{'day' if day_first else 'month'} first. If that is wrong, write them as YYYY-MM-DD."
    )
    return day_first


def _read(written: pd.Series, day_first: bool, utc: bool) -> _Reading:
    """Takes formats from the values that are still unread, commonest first."""
    reading = _Reading(
        [], pd.Series(pd.NaT, written.index, "datetime64[us, UTC]" if utc else "datetime64[us]")
    )
    tried: set[str] = set()
    unread = written
    while len(unread) and len(tried) < _MAX_FORMATS:
        probe = unread.iloc[:: max(1, len(unread) // 50)]
        formats = [f for value in probe if (f := _format(value, day_first)) and f not in tried]
        if not formats:
            break
        tried.add(best := max(formats, key=formats.count))
        parsed = pd.to_datetime(unread, format=best, errors="coerce", utc=utc).dt.as_unit("us")
        if parsed.count():
            reading.formats.append(best)
            reading.parsed = reading.parsed.fillna(parsed)
            unread = unread[parsed.isna()]
    return reading


def _format(value: str, day_first: bool) -> str | None:
    if len(value) > 60:
        return None
    if re.fullmatch(_ISO, value):
        return "ISO8601"
    time = _TIME.search(value)
    date = _date_format(value[: time.start()] if time else value, day_first)
    if date is None or time is None:
        return date
    clock = ("%I:%M" if time["half"] else "%H:%M") + (":%S" if time["seconds"] else "")
    clock += ".%f" if time["fraction"] else ""
    half = re.sub(r"\w+", "%p", time["half"] or "")
    zone = re.sub(r"Z|[-+].*", "%z", time["zone"] or "")
    return date + time["gap"] + clock + half + zone


def _date_format(date: str, day_first: bool) -> str | None:
    if found := re.fullmatch(r"[12]\d{3}([-/.])\d\d?\1\d\d?", date):
        return found[1].join(["%Y", "%m", "%d"])
    if re.fullmatch(r"\d{4}年\d\d?月\d\d?日", date):
        return "%Y年%m月%d日"
    if re.fullmatch(r"(19|20)\d\d-\d\d", date):
        return "%Y-%m"
    if found := re.fullmatch(r"\d\d?([-/.])\d\d?\1([12]\d{3}|\d\d)", date):
        if found[1] != "/" and len(found[2]) == 2 and len(date) < 8:
            return None  # A version or a score, such as 1.2.10.
        order = ["%d", "%m"] if day_first else ["%m", "%d"]
        return found[1].join([*order, "%Y" if len(found[2]) == 4 else "%y"])
    return _named_month_format(date)


def _named_month_format(date: str) -> str | None:
    parts = re.findall(r"[A-Za-z]+|\d+|[-/., ]+|.", date)
    numbers = [part for part in parts if part.isdigit()]
    if not (len(numbers) == 2 or (len(numbers) == 1 and len(numbers[0]) == 4)):
        return None
    codes = []
    for part in parts:
        if re.match(_MONTH, part.lower()):
            codes.append("%b" if len(part) == 3 else "%B")
        elif re.match("mon|tue|wed|thu|fri|sat|sun", part.lower()):
            codes.append("%a" if len(part) == 3 else "%A")
        elif part.isdigit():
            codes.append("%Y" if len(part) == 4 else "%y" if "%d" in codes else "%d")
        elif re.fullmatch(r"[-/., ]+", part):
            codes.append(part)
        else:
            return None
    fields = [code.lower() for code in codes if code.startswith("%")]
    is_date = {"%b", "%y"} <= set(fields) and len(set(fields)) == len(fields)
    return "".join(codes) if is_date else None
