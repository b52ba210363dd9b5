"""Parts a table into its labels and its figures, before the types of its columns are known."""

import math
import re
from dataclasses import dataclass

import numpy as np
import numpy.typing as npt
import pandas as pd

from nbpilot_client.intake.cells import MARKERS
from nbpilot_client.intake.columns.numbers import UNIT
from nbpilot_client.intake.formats.grid import Mask
from nbpilot_client.intake.formats.report.words import is_key_name

Floats = npt.NDArray[np.float64]
Texts = npt.NDArray[np.object_]

# A few columns prove a sum as well as all would.
_SEARCHED_COLUMNS, _MAX_LABELS, _MAX_MEASURES = 60, 8, 12
_MAX_ROWS, _SAMPLE_ROWS = 3000, 60
_NUMBER = re.compile(
    rf"[-+−(]?(?:{UNIT})? ?[-−(]?(?P<digits>[.,]?\d[\d.,'’ \xa0\u202f]*?)"
    rf"(?P<power>[eE][-+]?\d\d?)?\s?(?:{UNIT})?[-)]?"
)
_DATE = re.compile(r"\d\d?\.\d\d?\.\d{2,4}")
_DECIMAL_MARK = re.compile(r"^0?([.,])\d+$|([.,])(?:\d\d?|\d{4,})$|[.,].*([.,])\d+$")


@dataclass(frozen=True)
class Roles:
    """Positions of columns."""

    labels: list[int]
    measures: list[int]


def roles_of(cells: pd.DataFrame) -> Roles:
    start = cells.iloc[:_MAX_ROWS, :_SEARCHED_COLUMNS]
    sample = start.iloc[np.unique(np.geomspace(1, len(start), _SAMPLE_ROWS).astype(int)) - 1]
    labels, measures = list[int](), list[int]()
    for at, (name, column) in enumerate(zip(sample, sample.to_numpy(object).T, strict=True)):
        values = [cell for cell in map(str.strip, column) if cell not in MARKERS]
        numbers = [cell for cell in values if _digits(cell)]
        is_years = bool(numbers) and all(re.fullmatch(r"(19|20)\d\d", cell) for cell in numbers)
        is_whole = all(map(str.isdigit, numbers))
        is_key = is_years or (is_whole and is_key_name(str(name))) or _has_zeros(numbers)
        if values:
            (measures if len(numbers) > len(values) / 2 and not is_key else labels).append(at)
    return Roles(labels[:_MAX_LABELS], measures[:_MAX_MEASURES])


def _has_zeros(numbers: list[str]) -> bool:
    return any(re.fullmatch(r"0\d+", cell) for cell in numbers)


def texts(cells: pd.DataFrame, positions: list[int]) -> Texts:
    found = np.empty((len(cells), len(positions)), object)
    for at, position in enumerate(positions):
        found[:, at] = cells.iloc[:, position].str.strip().to_numpy(object)
    return found


@dataclass(frozen=True)
class Figures:
    """A row for each of the table's, and a column for each measure."""

    values: Floats
    """NaN where there is no number."""
    last_places: Floats
    """What one in the last written place is worth."""
    grains: Floats
    """For each column, a step of which all its values are multiples: round sums agree easily."""

    def __getitem__(self, rows: slice) -> "Figures":
        return Figures(self.values[rows], self.last_places[rows], self.grains)

    @property
    def present(self) -> Mask:
        rows: Mask = np.asarray((~np.isnan(self.values)).any(axis=1))
        return rows


def figures_of(written: Texts) -> Figures:
    values, places = np.empty(written.shape), np.empty(written.shape)
    grains = np.ones(written.shape[1])
    for at, column in enumerate(written.T):
        codes, cells = pd.factorize(column)
        decimal = _decimal_mark(cells[:200].tolist())
        parsed = np.array([_parsed(cell, decimal) for cell in cells]).reshape(-1, 2)
        values[:, at], places[:, at] = parsed[codes].T
        grains[at] = _grain(parsed[~np.isnan(parsed[:, 0])])
    return Figures(values, places, grains)


def _digits(cell: str) -> re.Match[str] | None:
    return None if len(cell) > 40 or _DATE.fullmatch(cell) else _NUMBER.fullmatch(cell)


def _decimal_mark(cells: list[str]) -> str:
    """Empty if all marks stand before three digits: they are then taken to part thousands."""
    for number in filter(None, map(_digits, cells)):
        found = _DECIMAL_MARK.search(number["digits"])
        if found and number["digits"].count(mark := found[found.lastindex or 0]) == 1:
            return mark
    return ""


def _parsed(cell: str, decimal: str) -> tuple[float, float]:
    if cell.isdecimal() and len(cell) < 40:
        return float(cell), 1
    if not (number := _digits(cell)):
        return math.nan, math.nan
    parts = number["digits"].partition(decimal)[::2] if decimal else (number["digits"], "")
    whole, fraction = (part if part.isdigit() else re.sub(r"\D", "", part) for part in parts)
    place = float(f"1{number['power'] or ''}") / 10 ** len(fraction)
    is_negative = re.search(r"(?<![eE])[-−(]", cell)
    return float(whole + fraction) * place * (-1 if is_negative else 1), place


def _grain(parsed: Floats) -> float:
    if not len(parsed):
        return 1
    finest = max(parsed[:, 1].min(), np.abs(parsed[:, 0]).max() * 1e-9)
    return float(max(1, np.gcd.reduce(np.rint(parsed[:, 0] / finest).astype("int64"))) * finest)
