"""What was learned about one column of text."""

from dataclasses import dataclass, field
from typing import Literal

import pandas as pd

from nbpilot_client.intake.code import Conversion
from nbpilot_client.intake.errors import counted, listed
from nbpilot_protocols.profile import Spelling

Decimal = Literal[".", ","]


@dataclass(frozen=True)
class Habits:
    """What to assume where a column's own values leave it open. `None` is no evidence."""

    decimal: Decimal | None = None
    day_first: bool | None = None
    na_is_gap: bool = False
    continental: bool = False
    """Semicolons go with decimal commas and day-first dates, but prove neither."""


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
    failures: str = ""
    """How many values could not be read, and which."""


def distinct(values: pd.Series) -> pd.Series:
    return pd.Series(values.unique(), dtype="str")


def few_failed(failed: int, total: int) -> bool:
    """Whether unreadable cells are slips, rather than a sign that the column is text."""
    return failed <= total / 20 or (failed == 1 and total >= 4)


def about_failures(failed: pd.Series, what: str) -> str:
    return (
        f"{counted(len(failed), 'value')} could not be read as {what} "
        f"and became missing: {listed(distinct(failed).tolist())}"
    )
