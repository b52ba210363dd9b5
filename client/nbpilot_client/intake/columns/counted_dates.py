"""Dates that are written as numbers."""

import pandas as pd

from nbpilot_client.intake.cells import name_words
from nbpilot_client.intake.code import Conversion
from nbpilot_client.intake.columns.finding import Finding, Habits, distinct, to_make_it
from nbpilot_protocols.profile import Spelling

DAY_NUMBER = r"\d{5}(?:\.\d+)?"
"""From 1927 to 2173. Shorter ones would be mistaken for years."""
_DATE_WORDS = {"date", "datetime", "timestamp", "dob", "datum", "fecha", "日期"}
_EVENT_WORDS = {"day", "when", "created", "updated", "modified", "joined", "born", "ts"}
_AMOUNT_WORDS = {"to", "per", "since", "until", "days", "id", "diff"}  # "Sales to date".
# The span of each way to count time, from about 1970 to about 2060.
_COUNTS = [
    (25_000, 60_000, "D", "spreadsheet day numbers"),
    (3e8, 3e9, "s", "seconds since 1970"),
    (3e11, 3e12, "ms", "milliseconds since 1970"),
]


def has_date_name(name: str) -> bool:
    words = name_words(name)
    if not words or _AMOUNT_WORDS.intersection(words):
        return False
    is_event = words[-1] == "at" or (len(words) == 1 and words[0] in _EVENT_WORDS)
    return is_event or words[0] in _DATE_WORDS or words[-1] in _DATE_WORDS


def as_counted_dates(name: str, values: pd.Series, habits: Habits, insist: bool) -> Finding | None:
    """Only a name, another file or the user can vouch for these."""
    if not all(part.str.fullmatch(r"\d+(?:\.\d+)?").all() for part in (values.head(20), values)):
        return None
    written = distinct(values)
    spelling = Spelling(holds="datetime")
    if written.str.fullmatch(r"(?:19|20)\d{6}").all():
        if pd.to_datetime(written, format="%Y%m%d", errors="coerce").hasnans:
            return None
        return Finding(spelling, Conversion("", "pd.to_datetime", {"format": "%Y%m%d"}))
    numbers = written.astype("float64")
    is_days = insist and 3000 < numbers.max() < 100_000  # Births, say, go back further.
    for low, high, unit, what in _COUNTS:
        if is_days or numbers.between(low, high).all():
            warning = f"Column {name!r} was read as {what}. {to_make_it(name, 'number')}"
            return Finding(spelling, _counting(numbers, unit, habits), warnings=[warning])
    return None


def from_day_numbers(written: pd.Series, habits: Habits) -> Conversion:
    """Reads the day numbers of a column that also has other cells."""
    numbers = written[written.str.fullmatch(DAY_NUMBER)].astype("float64")
    return _counting(numbers, "D", habits).after(f'.str.extract(r"^({DAY_NUMBER})$", expand=False)')


def _counting(numbers: pd.Series, unit: str, habits: Habits) -> Conversion:
    options = {"unit": unit} | ({"origin": habits.day_zero} if unit == "D" else {})
    methods = '.astype("float64").dropna()'  # With gaps, pandas 2.2 overflows at random.
    if unit == "D" and (numbers % 1).any():  # A fraction of a day is inexact.
        methods, options = f"{methods}.mul(86400).round()", options | {"unit": "s"}
    return Conversion(methods, "pd.to_datetime", options)
