"""Finds rows inside a table that are not data, other than totals."""

import re

import numpy as np
import pandas as pd

from nbpilot_client.intake.cells import is_figure, is_word
from nbpilot_client.intake.columns.numbers import UNIT
from nbpilot_client.intake.errors import Refusal
from nbpilot_client.intake.formats.grid import Mask, Rows, all_equal, rows_of
from nbpilot_client.intake.formats.header import figure_columns
from nbpilot_client.intake.raw import Expected


def find_strays(
    body: pd.DataFrame, levels: Rows, sample: Rows, names_end: int | None, expected: Expected
) -> dict[str, Mask]:
    """By what they are. `levels` are the rows of the header."""
    header = levels[-1]
    repeats = [all_equal(body, [*level, *[""] * len(header)][: len(header)]) for level in levels]
    found = {"repeating the header": np.any(repeats, axis=0) & (len(header) > 1)}
    if body.shape[1] > 1 and (comments := body[0].str.startswith("# ").to_numpy(bool)).any():
        found["of comment"] = comments & body.iloc[:, 1:].eq("").all(axis=1).to_numpy(bool)
    first = rows_of(body.head(1))[0]
    if first != header and _describes_columns(first, sample[1:], surely=expected.every_row):
        found["of units or rules under the header"] = np.arange(len(body)) == 0
    if names_end is not None and names_end < body.shape[1]:
        surplus = body.iloc[:, names_end:].apply(lambda column: column.str.strip().ne(""))
        long = surplus.any(axis="columns").to_numpy(bool)
        if long.any() and (
            expected.every_row or long.sum() > (body.index[-1] - body.index[0] + 1) / 100
        ):
            raise Refusal(
                f"row {body.index[long][0] + 1} has more fields than the header's {names_end}; "
                "put quotes around values that contain the separator, or give --separator or "
                "--header-row"
            )
        found["with more fields than the header"] = long
    return {what: rows for what, rows in found.items() if rows.any()}


def _describes_columns(row: list[str], below: Rows, surely: bool) -> bool:
    if all(re.fullmatch(r":?[-=]{3,}:?|", cell) for cell in row) and any(row):
        return len(row) > 1
    above_figures = [row[column] for column in figure_columns(below)]
    if any(map(is_figure, row)):
        return False
    words = [cell for cell in above_figures if is_word(cell)]
    units = [word for word in words if re.fullmatch(rf"[(\[].*[)\]]|{UNIT}", word)]
    if units or surely:
        return bool(units)
    is_unitless = set(row) == {"-", ""}
    return is_unitless or (len(set(words)) > 1 and len(words) == len(above_figures))
