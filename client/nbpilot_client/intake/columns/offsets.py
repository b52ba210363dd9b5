"""Parts a time from its offset. The clock as written gives the day; the offset, the instant."""

import re
from dataclasses import dataclass
from datetime import timedelta, timezone

import pandas as pd

from nbpilot_client.intake.code import Conversion, literal, wrapped
from nbpilot_client.intake.columns.finding import MIXED, distinct

_PLAIN = r"Z|[-+]\d\d:\d\d"
_ANY = r"Z|(?:UTC|GMT)(?:[-+]\d\d?(?::?\d\d)?)?|[-+]\d\d(?::?\d\d)?"
_TIME_ENDS = r"\d:\d\d(?:\.\d+)?(?: ?[AaPp][Mm])?"
_AFTER_A_TIME = f"({_TIME_ENDS}) ?(?:{_ANY})$"


@dataclass(frozen=True)
class Offsets:
    removal: str
    """The methods that leave the clock."""
    minutes: dict[str, int]
    """How far each one, as written, is ahead of UTC."""
    pattern: str = f"({_PLAIN})$"

    @property
    def zone(self) -> str | None:
        found = {str(timezone(timedelta(minutes=ahead))) for ahead in self.minutes.values()}
        return MIXED if len(found) > 1 else next(iter(found), None)

    @property
    def in_minutes(self) -> Conversion:
        """A time with no offset counts as UTC."""
        offset = f".str.extract({literal(self.pattern)}, expand=False)"
        return Conversion(f'{offset}.map({wrapped(self.minutes)}).astype("float64").fillna(0)')


def without_offset(cell: str) -> str:
    return re.sub(_AFTER_A_TIME, r"\1", cell)


def find_offsets(written: pd.Series) -> Offsets:
    timed = written[written.str.contains(f"{_TIME_ENDS} ?(?:{_ANY})$")]
    if timed.empty:
        return Offsets("", {})
    pattern = f"{_TIME_ENDS}( ?(?:{_ANY}))$"
    first = re.findall(pattern, timed.iloc[0])[0]
    others = timed[~timed.str.endswith(first)].str.replace(f"^.*{pattern}", r"\1", regex=True)
    minutes = {offset: _minutes(offset) for offset in sorted({first, *distinct(others)})}
    if others.empty and len(timed) == written.str.endswith(first).sum():
        return Offsets(f".str.removesuffix({literal(first)})", minutes, pattern)
    if all(re.fullmatch(_PLAIN, offset) for offset in minutes):
        return Offsets(f'.str.replace(r"({_PLAIN})$", "", regex=True)', minutes)
    removal = f'.str.replace(r"{_AFTER_A_TIME}", r"\\1", regex=True)'
    return Offsets(removal, minutes, pattern)


def _minutes(offset: str) -> int:
    found = re.search(r"([-+])(\d\d?):?(\d\d)?$", offset)
    ahead = (int(found[2]) * 60 + int(found[3] or 0)) % 1440 if found else 0
    return -ahead if "-" in offset else ahead
