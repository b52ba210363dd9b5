"""Cuts the table out of a grid of text, from a delimited file or a sheet.

`skiprows`, `nrows` and `usecols` mean the same to `read_csv` and `read_excel`.
"""

import itertools
import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import numpy.typing as npt
import pandas as pd

from nbpilot_client.intake.cells import MARKERS, is_figure, is_word
from nbpilot_client.intake.columns.numbers import UNIT
from nbpilot_client.intake.errors import Refusal, counted, listed
from nbpilot_client.intake.formats.header import Rows, Start, figure_columns
from nbpilot_client.intake.raw import Expected, check_size, final_names

Mask = npt.NDArray[np.bool_]

_TOTAL = re.compile(
    r"(?i)((grand|sub) ?)?(totals?|totale|totaal|sum|summe|gesamt|gesamtsumme|somme|suma"
    r"|average|итого|всего|合计|总计|合計|합계)( général| general)? ?:?"
)
_NOTE = re.compile(
    r"(?i)[*#©\x1a]|```|\(?\d+ rows?\b|(sources?|notes?|quelle) ?:|generated|exported"
)
_MAX_FOOTER_ROWS = 30


@dataclass
class Layout:
    cells: pd.DataFrame
    options: dict[str, Any]
    warnings: list[str]
    rows: int
    last_row: int
    only_blank_rows_cut: bool
    """Whether `skiprows` beyond the titles, and `nrows`, serve only to leave out blank rows."""


def rows_of(grid: pd.DataFrame) -> Rows:
    return [[cell.strip() for cell in row] for row in grid.to_numpy().tolist()]


def cut_out(
    grid: pd.DataFrame, titles: Rows, start: Start, expected: Expected, names_end: int | None = None
) -> Layout:
    """`grid` begins at `start`, and is indexed by row number from 0. It may lack rows of data.

    `names_end` is the number of fields in the header line, if the format can tell.
    """
    header = rows_of(grid.head(1))[0] if start.has_names else []
    body = grid.iloc[1:] if start.has_names else grid
    check_size(len(body), grid.shape[1])
    warnings = _about_titles(titles)

    blank = all_equal(body, [""] * grid.shape[1]) & (grid.shape[1] > 1)
    check_size(int((~blank).sum()), grid.shape[1])
    sample = rows_of(body.iloc[np.flatnonzero(~blank)[:50]])
    end = _next_table(body, blank, header)
    end = _end_of_data(body.iloc[:end], blank[:end], sample)
    footer = [" ".join(filter(None, row)) for row in rows_of(body.iloc[end:][~blank[end:]])]
    if footer:
        warnings.append(f"Left out {counted(len(footer), 'footer row')}: {listed(footer)}.")
    if empty := int(blank.sum()) - (int(blank[end:].sum()) if footer else 0):
        warnings.append(f"Left out {counted(empty, 'empty row')}.")

    has_tail = end < len(body)
    body, blank = body.iloc[:end], blank[:end]
    strays = _strays(body, header, sample, names_end, expected) if header else {}
    skipped = blank.copy()
    for what, rows in strays.items():
        skipped |= rows
        numbers = listed((body.index[rows] + 1).tolist())
        warnings.append(f"Left out {counted(int(rows.sum()), 'row')} {what}: row {numbers}.")

    length, last_row = _span(body) - int(skipped.sum()), int(body.index[-1])
    options: dict[str, Any] = {}
    if skipped.any():
        options["skiprows"] = [*range(start.row), *body.index[skipped].tolist()]
        body = body[~skipped]
    elif start.row:
        options["skiprows"] = start.row
    if has_tail:
        options["nrows"] = length

    named = {column for column, name in enumerate(header) if name}
    kept = [c for c in range(grid.shape[1]) if c in named or not _all_blank(body[c])]
    check_size(len(body), len(kept))
    if len(kept) < grid.shape[1]:
        options["usecols"] = range(len(kept)) if kept[-1] < len(kept) else kept
    if header:
        names, repeated = final_names([header[column] for column in kept], expected)
        warnings += repeated
    else:
        names = [f"column_{column}" for column in kept]
        options["header"] = None
        warnings.append(f"No header row was found, so the columns are named {listed(names, 3)}.")
    cells = body[kept].set_axis(names, axis="columns").reset_index(drop=True)
    return Layout(cells, options, warnings, length, last_row, not footer and not strays)


def _span(body: pd.DataFrame) -> int:
    return int(body.index[-1] - body.index[0]) + 1


def _about_titles(titles: Rows) -> list[str]:
    lines = [" ".join(filter(None, row)) for row in titles if any(row)]
    lines = [line for line in lines if not re.fullmatch(r"sep=.?", line)]
    if not lines:
        return []
    return [f"Left out {counted(len(lines), 'title row')} above the table: {listed(lines)}."]


def _all_blank(column: pd.Series) -> bool:
    return not any(part.str.strip().ne("").any() for part in (column.head(20), column))


def all_equal(body: pd.DataFrame, cells: list[str]) -> Mask:
    """The rows that consist of `cells`. Each column narrows the search for the next."""
    rows = np.flatnonzero(body[0].str.strip().eq(cells[0]).to_numpy(bool))
    for column, cell in enumerate(cells[1:], start=1):
        if not len(rows):
            break
        rows = rows[body[column].iloc[rows].str.strip().eq(cell).to_numpy(bool)]
    mask = np.zeros(len(body), bool)
    mask[rows] = True
    return mask


def _strays(
    body: pd.DataFrame, header: list[str], sample: Rows, names_end: int | None, expected: Expected
) -> dict[str, Mask]:
    """Rows inside the table that are not data, by what they are."""
    found = {"repeating the header": all_equal(body, header) & (len(header) > 1)}
    if body.shape[1] > 1 and (comments := body[0].str.startswith("# ").to_numpy(bool)).any():
        found["of comment"] = comments & body.iloc[:, 1:].eq("").all(axis=1).to_numpy(bool)
    first = rows_of(body.head(1))[0]
    if first != header and _describes_columns(first, sample[1:], surely=expected.every_row):
        found["of units or rules under the header"] = np.arange(len(body)) == 0
    if names_end is not None and names_end < body.shape[1]:
        surplus = body.iloc[:, names_end:].apply(lambda column: column.str.strip().ne(""))
        long = surplus.any(axis="columns").to_numpy(bool)
        if long.any() and (expected.every_row or long.sum() > _span(body) / 100):
            raise Refusal(
                f"row {body.index[long][0] + 1} has more fields than the header's {names_end}; "
                "put quotes around values that contain the separator"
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


def _next_table(body: pd.DataFrame, blank: Mask, header: list[str]) -> int:
    """Where a blank row is followed by new names above the numbers; else the end."""
    filled = np.flatnonzero(~blank)
    for at in np.flatnonzero(np.diff(filled) > 1)[:_MAX_FOOTER_ROWS] + 1:
        *above, row = rows_of(body.iloc[filled[max(0, at - 20) : at + 1]])
        figures = figure_columns(above)
        below = figure_columns(rows_of(body.iloc[filled[at + 1 : at + 4]]))
        names = [cell for cell in row if cell]
        is_header = len(set(names)) == len(names) > 1 and all(map(is_word, names))
        covers = figures and below and all(row[column] for column in figures | below)
        if is_header and covers and row != header:
            return int(filled[at])
    return len(body)


def _end_of_data(body: pd.DataFrame, blank: Mask, sample: Rows) -> int:
    """Works up from the last row for as long as rows are totals or notes."""
    filled = np.flatnonzero(~blank)
    end = int(filled[-1]) + 1
    if body.shape[1] == 1:
        return end
    tail = filled[-_MAX_FOOTER_ROWS - 1 :]
    gaps = [after for before, after in itertools.pairwise(tail) if after > before + 1]
    # Where blank rows are common, one of them marks nothing.
    apart_from = gaps[0] if gaps and blank[: gaps[0] - 3].sum() <= len(filled) / 10 else end
    rows = rows_of(body.iloc[tail])
    for at in range(len(tail) - 1, 0, -1):
        above = sample[: len(filled) - len(tail) + at]
        data = body.iloc[: tail[at]]
        is_apart = bool(tail[at] >= apart_from)
        if not (_is_total(rows[at], data, above, is_apart) or _is_note(rows[at], above, is_apart)):
            break
        end = int(tail[at - 1]) + 1
    return end


def _is_total(row: list[str], data: pd.DataFrame, above: Rows, is_apart: bool) -> bool:
    column, label = next(((at, cell) for at, cell in enumerate(row) if cell), (0, ""))
    if _TOTAL.fullmatch(label):
        if data[column].eq(label).any():
            return False  # A category, such as each year's total.
        is_sparse = row.count("") > max(other.count("") for other in above)
        is_plain = label.lower().rstrip(" :") not in ("average", "sum", "suma")
        return is_plain or is_sparse or is_apart or _adds_up(row, data)
    unlabelled = column > 0 and all(other[0] for other in above)
    return (unlabelled or label.lower().startswith("total")) and _adds_up(row, data)


def _adds_up(row: list[str], data: pd.DataFrame) -> bool:
    figures = [(at, cell) for at, cell in enumerate(row) if re.fullmatch(r"-?\d+(\.\d+)?", cell)]
    return (
        len(data) > 2
        and any(float(cell) for _, cell in figures)
        and all(
            math.isclose(
                pd.to_numeric(data[at].astype("str"), errors="coerce").sum(),
                float(cell),
                rel_tol=1e-4,
            )
            for at, cell in figures
        )
    )


def _is_note(row: list[str], above: Rows, is_apart: bool) -> bool:
    cells = [cell for cell in row if cell]
    if not row[0] or row[0] in MARKERS or is_figure(row[0]):
        return False
    column = [other[0] for other in above if other[0]]
    if row[0] in column:
        return False
    if len(cells) > 1:
        sparsest = min(len(other) - other.count("") for other in above[: max(1, len(above) // 2)])
        is_short = len(cells) <= sparsest / 2
        return row[0].endswith(":") or (is_short and (is_apart or bool(_NOTE.match(row[0]))))
    if _NOTE.match(row[0]):
        return not all(_NOTE.match(cell) for cell in column[:3])
    longest = max((len(cell.split()) for cell in column[: max(1, len(column) // 2)]), default=0)
    return is_apart or 0 in figure_columns(above) or len(row[0].split()) > 2 * longest + 2
