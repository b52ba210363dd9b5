"""What was learned about one column of text."""

import shlex
from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from nbpilot_client.intake.code import Conversion
from nbpilot_client.intake.errors import counted, listed
from nbpilot_client.intake.raw import DAY_ZERO
from nbpilot_protocols.profile import Spelling

Decimal = Literal[".", ","]
MIXED = "mixed"
"""The `zone` of a column whose times have several offsets."""


@dataclass(frozen=True)
class Habits:
    """What to assume where a column's own values leave it open. `None` is no evidence."""

    decimal: Decimal | None = None
    day_first: bool | None = None
    na_is_gap: bool = False
    continental: bool = False
    """Semicolons go with decimal commas and day-first dates, but prove neither."""
    day_zero: str = DAY_ZERO


@dataclass(frozen=True)
class Given:
    """What is settled before a column is looked at: by another file, or by the user."""

    hint: Spelling | None = None
    is_chosen: bool = False
    """The user gave the column's kind."""
    date_format: str | None = None
    decimal: Decimal | None = None


@dataclass
class Finding:
    spelling: Spelling
    conversion: Conversion = field(default_factory=Conversion)
    """From text in which `gaps` are already missing."""
    marks: tuple[Decimal | None, str | None] | None = None
    """If the reader can parse it unaided: the decimal and thousands marks that it uses."""
    dtype: str | None = None
    is_open: bool = False
    """The values allow two readings, so `Habits` chose."""
    gaps: set[str] = field(default_factory=set)
    kept: set[str] = field(default_factory=set)
    """Values that would be gaps in another column."""
    warnings: list[str] = field(default_factory=list)
    failed: pd.Series | None = None
    """The cells that could not be read, if there are any."""
    all_failed: bool = False
    tidying: str = ""
    """The methods that come before `conversion` and `offsets`, and leave stripped text."""
    offsets: Conversion | None = None
    """If offsets are mixed: to the minutes that each cell is ahead of UTC."""
    spelt: list[tuple[float, str]] = field(default_factory=list)
    particulars: set[str] = field(default_factory=set)
    """Whatever else the reading rests on. Each of a big file's must be seen."""


def distinct(values: pd.Series) -> pd.Series:
    return pd.Series(values.unique())


def few_failed(failed: int, total: int) -> bool:
    """Whether unreadable cells are slips, rather than a sign that the column is text."""
    return failed <= total / 20 or (failed == 1 and total >= 4)


def flag(option: str, name: str, value: str) -> str:
    """As it is typed in a shell."""
    return f"--{option} {shlex.quote(f'{name}={value}')}"


def to_make_it(name: str, kind: str) -> str:
    what = {"number": "as numbers", "category": "as labels"}[kind]
    return f"{flag('column-kind', name, kind)} reads it {what}."


def twins(written: pd.Series, values: pd.Series) -> list[str]:
    """Of distinct texts, the first that became one value."""
    repeated = values[values.duplicated() & values.notna()]
    return [] if repeated.empty else sorted(written[values.isin([repeated.min()])])


def about_twins(name: str, texts: list[str], what: str = "value") -> str:
    first, second = (listed([text]) for text in texts[:2])
    return f"Column {name!r}: different spellings, such as {first} and {second}, are one {what}."


def about_failures(finding: Finding, companion: str | None) -> str:
    assert finding.failed is not None
    what = {"number": "a number", "datetime": "a date"}.get(finding.spelling.holds, "true or false")
    return (
        f"{counted(len(finding.failed), 'value')} could not be read as {what}: "
        f"{listed(distinct(finding.failed).tolist())}. Calculations leave such cells out"
        + (f"; {companion!r} keeps what they said" if companion else "")
    )
