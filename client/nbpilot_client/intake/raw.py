"""What every format's reader hands on: the table's cells, and how to load them again."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

import pandas as pd

from nbpilot_client.intake.cells import distinct_names, name_key
from nbpilot_client.intake.code import Reader, Script
from nbpilot_client.intake.errors import Refusal, listed
from nbpilot_client.intake.files.source import Source
from nbpilot_client.intake.size import Portions
from nbpilot_protocols.profile import ReadAs, Spelling

MAX_COLUMNS = 20_000
DAY_ZERO = "1899-12-30"


@dataclass(frozen=True)
class Expected:
    """What the user has said about this file, and what another file has taught."""

    spellings: dict[str, Spelling] = field(default_factory=dict)
    encoding: str | None = None
    every_row: bool = False
    """Refuse a malformed row rather than skip it."""
    read_as: ReadAs = field(default_factory=ReadAs)
    wanted: str = ""
    """The problem's words, which tell what sheet it is about."""
    catalogs: tuple[Source, ...] = ()
    """SAS formats that were given beside the data."""


class Variable(NamedTuple):
    """What a statistics file says of a column."""

    description: str | None
    codes: dict[str, int | float]


@dataclass(frozen=True)
class Skimmed:
    """What is known of a big file beyond the few rows that were kept."""

    portions: Portions
    rows: int
    evidence: dict[str, list[pd.Series]]


@dataclass
class RawTable:
    """`cells` has the final rows and names. Text formats leave every cell as text."""

    cells: pd.DataFrame
    reader: Reader
    warnings: list[str]
    script: Script | None = None
    """For formats that carry their own types, the code that has already loaded `cells`."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, where the format fixes it."""
    skimmed: Skimmed | None = None
    """Set if the file is big, and `cells` has only some of its rows."""
    steps: list[str] = field(default_factory=list)
    """Statements that make what `reader` gives into `cells`, once its columns have their names."""
    read_with: ReadAs = field(default_factory=ReadAs)
    origin: str | None = None
    """The column that was added to say which sheet a row is from."""
    day_zero: str = DAY_ZERO
    """From when a spreadsheet's day numbers count."""
    variables: dict[str, Variable] = field(default_factory=dict)

    def column(self, name: str) -> pd.Series:
        """All the cells that decide how it is read."""
        if self.skimmed is None:
            return self.cells[name]
        return pd.concat([self.cells[name], *self.skimmed.evidence[name]], ignore_index=True)


def check_size(rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise Refusal(f"it has {columns:,} columns, past the limit of {MAX_COLUMNS:,}")
    if not columns:
        raise Refusal("it is empty")
    if not rows:
        raise Refusal("it has a header but no rows of data")


def final_names(written: list[str], expected: Expected) -> tuple[list[str], list[str]]:
    """Distinct names, spelled as expected where only case or spacing differs; and warnings."""
    names, repeated = distinct_names(written)
    warnings = []
    if repeated:
        warnings.append(f"Repeated column names were numbered, as in 'a.1': {listed(repeated)}.")
    present = set(names)
    absent = {name_key(name): name for name in expected.spellings if name not in present}
    return [
        name if name in expected.spellings else absent.pop(name_key(name), name) for name in names
    ], warnings
