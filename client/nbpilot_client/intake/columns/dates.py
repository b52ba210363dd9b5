"""Reads dates and times. The formats are spelled out, so no row is parsed by a guess of its own."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

import pandas as pd

from nbpilot_client.intake.code import Conversion, literal, wrapped
from nbpilot_client.intake.columns import centuries
from nbpilot_client.intake.columns.counted_dates import DAY_NUMBER, from_day_numbers, has_date_name
from nbpilot_client.intake.columns.date_formats import ISO, format_of
from nbpilot_client.intake.columns.date_reading import Reading, in_any_language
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
from nbpilot_client.intake.columns.months import may_name_a_month, translate
from nbpilot_client.intake.columns.offsets import Offsets, find_offsets, without_offset
from nbpilot_client.intake.dtypes import as_text
from nbpilot_protocols.profile import Spelling

_MAX_FAR_DATES = 20
_CAST = Conversion(then='.astype("datetime64[us]")')
_NANOSECOND_SPAN = (pd.Timestamp("1678"), pd.Timestamp("2262"))  # All that pandas 2 can parse.


def as_dates(name: str, values: pd.Series, habits: Habits, given: Given) -> Finding | None:
    """`values` are stripped and hold no gaps. With a hint, any number of them may fail."""
    insist = given.hint is not None
    if not insist and not _resembles_dates(name, values):
        return None
    written = distinct(values)
    offsets = find_offsets(written)
    clocks = Conversion(offsets.removal).apply(written)
    finding = Finding(Spelling(holds="datetime"))
    reading = in_any_language(name, clocks, habits, given, finding)

    conversions = _parsers(name, reading, given, finding)
    conversions = _with_far_dates(conversions, reading)
    conversions += _day_numbers(name, reading, habits, finding)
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


def _parsers(name: str, reading: Reading, given: Given, finding: Finding) -> list[Conversion]:
    shift = _century(name, reading, given, finding) if reading.short_years else ""
    has_nanoseconds = len(reading.formats) > 1 and reading.clocks.str.contains(r"\.\d{7}").any()
    unit = '.dt.as_unit("us")' * bool(has_nanoseconds)  # One format's dates fill another's gaps.
    return [
        Conversion("", "pd.to_datetime", {"format": form}, then=unit + shift * ("%y" in form))
        for form in reading.formats or [ISO]
    ]


def _century(name: str, reading: Reading, given: Given, finding: Finding) -> str:
    years = reading.short_years
    finding.particulars |= set(map(str, years))
    if last := split_format(given.date_format or "")[1]:
        return centuries.shift(years, last)
    last = (given.hint and given.hint.last_year) or centuries.last_year(name, years)
    if last != centuries.usual_last_year(name):
        finding.spelling = finding.spelling.replace(last_year=last)
    meant = sorted(last - (last - year) % 100 for year in years)
    span = f"{meant[0]} to {meant[-1]}" if len(meant) > 1 else meant[0]
    form = next(form for form in reading.formats if "%y" in form)
    finding.warnings.append(
        f"Column {name!r}: two-digit years were read as {span}. If that is "
        f"wrong, give the latest possible one: {flag('date-format', name, f'{form} until YEAR')}."
    )
    return centuries.shift(years, last)


def _with_far_dates(conversions: list[Conversion], reading: Reading) -> list[Conversion]:
    """pandas 2 can hold a date such as 31.12.9999, but `to_datetime` cannot give it."""
    cells = reading.clocks[~reading.parsed.between(*_NANOSECOND_SPAN)]
    if cells.empty:
        return conversions
    far: dict[Any, pd.Timestamp] = {}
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


def _day_numbers(name: str, reading: Reading, habits: Habits, finding: Finding) -> list[Conversion]:
    """A cell that lost its format in a spreadsheet shows the number of its day."""
    unread = reading.clocks[reading.parsed.isna()]
    if unread.empty or not reading.formats or not unread.str.fullmatch(DAY_NUMBER).any():
        return []
    conversion = from_day_numbers(unread, habits)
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
