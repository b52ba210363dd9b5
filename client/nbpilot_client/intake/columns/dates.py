"""Reads dates and times. The formats are spelled out, so no row is parsed by a guess of its own."""

import re
from collections.abc import Hashable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime

import pandas as pd

from nbpilot_client.intake.code import Conversion, literal, wrapped
from nbpilot_client.intake.columns import centuries
from nbpilot_client.intake.columns.counted_dates import DAY_NUMBER, from_day_numbers, has_date_name
from nbpilot_client.intake.columns.date_formats import ISO, format_of
from nbpilot_client.intake.columns.finding import (
    MIXED,
    Finding,
    Given,
    Habits,
    about_twins,
    distinct,
    few_failed,
    flag,
    to_make_it,
    twins,
)
from nbpilot_client.intake.columns.given import split_format
from nbpilot_client.intake.columns.months import WORD, Translation, may_name_a_month, translate
from nbpilot_client.intake.columns.offsets import Offsets, find_offsets, without_offset
from nbpilot_client.intake.dtypes import as_text
from nbpilot_protocols.profile import Spelling

_MAX_FORMATS = 4
_MAX_FAR_DATES = 20
_CAST = Conversion(then='.astype("datetime64[us]")')
_NANOSECOND_SPAN = (pd.Timestamp("1678"), pd.Timestamp("2262"))  # All that pandas 2 can parse.


@dataclass
class _Reading:
    """Of the distinct cells, without their offsets."""

    clocks: pd.Series
    parsed: pd.Series
    formats: list[str] = field(default_factory=list)
    short_years: set[int] = field(default_factory=set)
    translation: Translation | None = None

    def add(self, form: str) -> None:
        unread = self.clocks[self.parsed.isna()] if self.formats else self.clocks
        parsed = pd.to_datetime(unread, format=form, errors="coerce").dt.as_unit("us")
        if parsed.count():
            self.formats.append(form)
            self.parsed = self.parsed.fillna(parsed)
            if "%y" in form:
                self.short_years |= set(map(int, parsed.dropna().dt.year.unique()))


def as_dates(name: str, values: pd.Series, habits: Habits, given: Given) -> Finding | None:
    """`values` are stripped and hold no gaps. With a hint, any number of them may fail."""
    insist = given.hint is not None
    if not insist and not _resembles_dates(name, values):
        return None
    written = distinct(values)
    offsets = find_offsets(written)
    clocks = Conversion(offsets.removal).apply(written)
    finding = Finding(Spelling(holds="datetime"))
    reading = _in_any_language(name, clocks, habits, given, finding)

    conversions = _parsers(name, reading, given, finding)
    conversions = _with_far_dates(conversions, reading)
    conversions += _day_numbers(name, reading, finding)
    failed = values[values.isin(written[reading.parsed.isna()])]
    # "2010-11" is as likely a season as a month, and one failure shows which.
    is_season = len(failed) > 0 and reading.formats == ["%Y-%m"]
    if not insist and (is_season or not _are_asides(failed, len(values))):
        return None
    if len(failed) or len(conversions) > 1:
        coerced = {"errors": "coerce"}
        conversions = [replace(c, options=c.options | coerced) for c in conversions]
    zone = _zone(offsets, given.hint, finding)
    first, *others = (replace(c, then=c.then + zone) for c in conversions)
    translated = reading.translation.methods if reading.translation else ""
    finding.conversion = replace(first, fallbacks=tuple(others)).after(offsets.removal + translated)
    if reading.formats == [ISO] and failed.empty and not others and not finding.spelling.zone:
        finding.marks = (None, None)  # A workbook's reader gives these as dates already.
    finding.failed = failed if len(failed) else None
    is_uneven = others or written.str.len().nunique() > 1
    if is_uneven and not offsets.minutes and (texts := twins(written, reading.parsed)):
        finding.warnings.append(about_twins(name, texts))
    return finding


def no_dates(hint: Spelling) -> Finding:
    """An empty column, in a file whose fellows have dates there."""
    zone = f".dt.tz_localize({literal(hint.zone)})" * (hint.zone not in (None, MIXED))
    offsets = Offsets("", {}).in_minutes if hint.zone == MIXED else None
    return Finding(hint, Conversion(parser="pd.to_datetime", then=zone), offsets=offsets)


def _resembles_dates(name: str, values: pd.Series) -> bool:
    probe: list[str] = values.iloc[:: max(1, len(values) // 20)].tolist()
    probe = [cell for cell in probe if not re.fullmatch(DAY_NUMBER, cell)]
    if not probe:  # The dates among day numbers may be few.
        probe = values[~values.str.fullmatch(DAY_NUMBER)].head(20).tolist()
    clocks = [without_offset(cell) for cell in probe if len(cell) < 80]
    if _mostly_dates(clocks, len(probe)):
        return True
    if sum(map(may_name_a_month, clocks)) <= len(probe) / 2:
        return False
    cells = as_text(pd.Series(clocks))
    if not (found := translate(cells)):
        return False
    # One short word may be part of a code, such as 12-SET-24.
    is_word = len(found.words) > 1 or max(map(len, found.words)) > 3 or has_date_name(name)
    is_word = is_word or all(re.search(r"(?:19|20)\d\d", clock) for clock in clocks)
    return is_word and _mostly_dates(Conversion(found.methods).apply(cells), len(probe))


def _mostly_dates(clocks: Iterable[str], cells: int) -> bool:
    return sum(format_of(clock, False) is not None for clock in clocks) > cells / 2


def _are_asides(failed: pd.Series, total: int) -> bool:
    """Slips, or a remark such as "pending"."""
    words = distinct(failed)
    is_remark = len(words) <= 3 and not words.str.contains(r"\d").any()
    return few_failed(len(failed), total) or (is_remark and len(failed) < total / 2)


def _in_any_language(
    name: str, clocks: pd.Series, habits: Habits, given: Given, finding: Finding
) -> _Reading:
    form = given.date_format and split_format(given.date_format)[0]

    def read(cells: pd.Series, form: str | None, noted: Finding) -> _Reading:
        return _read_as(cells, form) if form else _in_either_order(name, cells, habits, noted)

    as_is = Finding(finding.spelling)
    reading, noted = read(clocks, form, as_is), as_is
    unread = clocks[reading.parsed.isna()]
    if any(map(may_name_a_month, unread.head(200))) and (found := translate(clocks)):
        in_english = Finding(finding.spelling)
        cells = as_text(Conversion(found.methods).apply(clocks))
        other = read(cells, form and _translated(form, found), in_english)
        if other.parsed.count() > reading.parsed.count():
            reading, noted = replace(other, translation=found), in_english
            if not found.is_sure:
                noted.warnings.append(
                    f"Column {name!r} is ambiguous: its months were read as in the language "
                    f"{found.language!r}. {to_make_it(name, 'category')}"
                )
    finding.spelling, finding.is_open = noted.spelling, noted.is_open
    finding.warnings += noted.warnings
    return reading


def _translated(form: str, found: Translation) -> str:
    """The format of the same cells, once their words are English."""
    form = re.sub(r"%[aA]\.?", "", re.sub(r"%[bB]\.?", "%b", form))
    return re.sub(f"%.|{WORD}", lambda word: found.words.get(word[0], word[0]), form).strip(" ,")


def _unread(clocks: pd.Series) -> _Reading:
    return _Reading(clocks, pd.Series(pd.NaT, clocks.index, "datetime64[us]"))


def _read_as(clocks: pd.Series, form: str) -> _Reading:
    """A workbook's date cells, and another program's export, are ISO whatever the format."""
    reading = _unread(clocks)
    reading.add(form)
    if any(format_of(clock, False) == ISO for clock in clocks[reading.parsed.isna()].head(200)):
        reading.add(ISO)
    return reading


def _in_either_order(name: str, clocks: pd.Series, habits: Habits, finding: Finding) -> _Reading:
    by_month = _read(clocks, day_first=False)
    if (
        not any(found.startswith("%m") for found in by_month.formats)
        and not by_month.parsed.hasnans
    ):
        return by_month
    by_day = _read(clocks, day_first=True)
    if by_day.formats == by_month.formats:
        return by_month
    lead = by_day.parsed.count() - by_month.parsed.count()
    day_first = lead > 0 if lead else _settle_order(name, by_day, habits, finding)
    finding.spelling = finding.spelling.replace(day_first=bool(day_first))
    return by_day if day_first else by_month


def _settle_order(name: str, by_day: _Reading, habits: Habits, finding: Finding) -> bool:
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
    example = next(c for c in by_day.clocks if format_of(c, True) != format_of(c, False))
    other = format_of(example, not day_first) or ""
    finding.warnings.append(
        f"Column {name!r} is ambiguous: dates such as {example!r} were read with the "
        f"{'day' if day_first else 'month'} first. If that is wrong, give "
        f"{flag('date-format', name, other)}."
    )
    return day_first


def _read(clocks: pd.Series, day_first: bool) -> _Reading:
    """Takes formats from the values that are still unread, commonest first."""
    reading, tried = _unread(clocks), set[str]()
    unread = clocks[clocks.str.len() != 5]  # Day numbers would hide the few dates among them.
    while len(unread) and len(tried) < _MAX_FORMATS:
        probe = unread.iloc[:: max(1, len(unread) // 50)]
        formats = [f for value in probe if (f := format_of(value, day_first)) and f not in tried]
        if not formats:
            break
        tried.add(best := max(formats, key=formats.count))
        reading.add(best)
        unread = unread[reading.parsed.isna()]
    return reading


def _parsers(name: str, reading: _Reading, given: Given, finding: Finding) -> list[Conversion]:
    shift = _century(name, reading, given, finding) if reading.short_years else ""
    return [
        Conversion("", "pd.to_datetime", {"format": form}, then=shift * ("%y" in form))
        for form in reading.formats or [ISO]
    ]


def _century(name: str, reading: _Reading, given: Given, finding: Finding) -> str:
    years = reading.short_years
    finding.particulars |= set(map(str, years))
    if last := split_format(given.date_format or "")[1]:
        return centuries.shift(years, last)
    last = (given.hint and given.hint.last_year) or centuries.last_year(name, years)
    if last != centuries.usual_last_year(name):
        finding.spelling = finding.spelling.replace(last_year=last)
    meant = sorted(last - (last - year) % 100 for year in years)
    form = next(form for form in reading.formats if "%y" in form)
    finding.warnings.append(
        f"Column {name!r}: two-digit years were read as {meant[0]} to {meant[-1]}. If that is "
        f"wrong, give the latest possible one: {flag('date-format', name, f'{form} until YEAR')}."
    )
    return centuries.shift(years, last)


def _with_far_dates(conversions: list[Conversion], reading: _Reading) -> list[Conversion]:
    """pandas 2 can hold a date such as 31.12.9999, but `to_datetime` cannot give it."""
    cells = reading.clocks[~reading.parsed.between(*_NANOSECOND_SPAN)]
    if cells.empty:
        return conversions
    far: dict[Hashable, pd.Timestamp] = {}
    for at, cell in cells[cells.str.contains(r"\d{4}")].head(_MAX_FAR_DATES + 1).items():
        for form in reading.formats or [ISO]:
            with suppress(ValueError):
                is_iso = form == ISO and format_of(cell, False) == ISO
                far[at] = pd.Timestamp(cell if is_iso else datetime.strptime(cell, form))
                break
    if far and reading.formats in ([], [ISO]) and all(format_of(c, False) == ISO for c in cells):
        with suppress(ValueError):
            reading.parsed = _CAST.apply(reading.clocks)
            return [_CAST]
    if not 0 < len(far) <= _MAX_FAR_DATES:
        return conversions
    reading.parsed = reading.parsed.fillna(pd.Series(far, dtype="datetime64[us]"))
    in_iso = {cells[at]: date.isoformat().removesuffix("T00:00:00") for at, date in far.items()}
    near = [replace(c, then=f'{c.then}.dt.as_unit("us")') for c in conversions]
    return [*near, _CAST.after(f".map({wrapped(in_iso)})")]


def _day_numbers(name: str, reading: _Reading, finding: Finding) -> list[Conversion]:
    """A cell that lost its format in a spreadsheet shows the number of its day."""
    unread = reading.clocks[reading.parsed.isna()]
    if unread.empty or not reading.formats or not unread.str.fullmatch(DAY_NUMBER).any():
        return []
    conversion = from_day_numbers(unread)
    days, dates = conversion.apply(unread).dropna().dt.as_unit("us"), reading.parsed.dropna()
    slack = 1 if len(dates) < len(days) / 4 else 20  # One date among amounts is the slip.
    is_near = days.dt.year.between(dates.min().year - slack, dates.max().year + slack).all()
    if not is_near and not (has_date_name(name) and days.max().year < 2100):
        return []
    reading.parsed = reading.parsed.fillna(days)
    finding.warnings.append(
        f"Column {name!r}: numbers among its dates, such as {unread[days.index].min()}, were read "
        f"as spreadsheet day numbers. {to_make_it(name, 'category')}"
    )
    return [conversion]


def _zone(offsets: Offsets, hint: Spelling | None, finding: Finding) -> str:
    """The method that gives the times their zone, if they have one."""
    zone = MIXED if hint and hint.zone == MIXED else offsets.zone
    finding.spelling = finding.spelling.replace(zone=zone)
    finding.particulars |= offsets.minutes.keys()
    if zone == MIXED:
        finding.offsets = offsets.in_minutes
    return f".dt.tz_localize({literal(zone)})" if zone not in (None, MIXED) else ""
