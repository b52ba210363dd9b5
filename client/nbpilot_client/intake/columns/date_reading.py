"""Finds the formats, the order of day and month, and the language of a column's dates."""

import re
from dataclasses import dataclass, field, replace

import pandas as pd

from nbpilot_client.intake.code import Conversion
from nbpilot_client.intake.columns.date_formats import ISO, format_of
from nbpilot_client.intake.columns.finding import (
    Finding,
    Given,
    Habits,
    flag,
    to_make_it,
)
from nbpilot_client.intake.columns.given import split_format
from nbpilot_client.intake.columns.months import WORD, Translation, may_name_a_month, translate
from nbpilot_client.intake.dtypes import as_text

_MAX_FORMATS = 4


@dataclass
class Reading:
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


def in_any_language(
    name: str, clocks: pd.Series, habits: Habits, given: Given, finding: Finding
) -> Reading:
    form = given.date_format and split_format(given.date_format)[0]

    def read(cells: pd.Series, form: str | None, noted: Finding) -> Reading:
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


def _unread(clocks: pd.Series) -> Reading:
    return Reading(clocks, pd.Series(pd.NaT, clocks.index, "datetime64[us]"))


def _read_as(clocks: pd.Series, form: str) -> Reading:
    """A workbook's date cells, and another program's export, are ISO whatever the format."""
    reading = _unread(clocks)
    reading.add(form)
    if any(format_of(clock, False) == ISO for clock in clocks[reading.parsed.isna()].head(200)):
        reading.add(ISO)
    return reading


def _in_either_order(name: str, clocks: pd.Series, habits: Habits, finding: Finding) -> Reading:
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


def _settle_order(name: str, by_day: Reading, habits: Habits, finding: Finding) -> bool:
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


def _read(clocks: pd.Series, day_first: bool) -> Reading:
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
