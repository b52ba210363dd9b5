"""Cuts the table out of a grid of text, from a delimited file or a sheet.

`skiprows`, `nrows` and `usecols` are given as `read_csv` takes them.
"""

import bisect
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from nbpilot_client.intake.errors import counted, listed
from nbpilot_client.intake.formats.book import Merge
from nbpilot_client.intake.formats.footer import end_of_table
from nbpilot_client.intake.formats.grid import Rows, all_equal, rows_at, rows_of
from nbpilot_client.intake.formats.header import Start, chosen_start, find_start
from nbpilot_client.intake.formats.names import with_all_levels
from nbpilot_client.intake.formats.report.steps import Edits, edits_for, rows_to_skip
from nbpilot_client.intake.formats.report.untangle import untangle, without_closing
from nbpilot_client.intake.formats.strays import find_strays
from nbpilot_client.intake.raw import Expected, check_size, final_names

_HEADER_FLAG = "To choose the header, give --header-row."


@dataclass
class Layout:
    cells: pd.DataFrame
    """The rows that a reader gives with `options`, before `edits`."""
    options: dict[str, Any]
    warnings: list[str]
    edits: Edits
    written: list[str]
    """The names as the reader sees them."""
    header_row: int = 0
    rows: int = 0
    """Counting those that the grid lacked."""
    numbers: pd.Index = field(default_factory=lambda: pd.RangeIndex(0))
    """Of the rows of `cells`, in the file."""
    only_blank_rows_cut: bool = False
    """Whether `skiprows` beyond the titles, and `nrows`, serve only to leave out blank rows."""


def start_of(rows: Rows, merges: Sequence[Merge], expected: Expected) -> Start:
    chosen = expected.read_as.header_row
    start = find_start(rows, expected.spellings) if chosen is None else chosen_start(rows, chosen)
    if chosen is not None and expected.read_as.layout == "plain":
        return start
    return with_all_levels(rows, start, list(merges), may_rise=chosen is None)


def cut_out(
    grid: pd.DataFrame,
    above: Rows,
    start: Start,
    expected: Expected,
    *,
    names_end: int | None = None,
    merges: Sequence[Merge] = (),
    is_skimmed: bool = False,
) -> Layout:
    """`grid` begins at `start`, and is indexed by row number from 0. If skimmed, it lacks rows.

    `names_end` is the number of fields in the header line, if the format can tell.
    """
    header = rows_of(grid.head(1))[0] if start.has_names else []
    body = grid.iloc[1:] if start.has_names else grid
    check_size(len(body), grid.shape[1])
    titles, levels = above[: len(above) - start.levels + 1], above[len(above) - start.levels + 1 :]
    warnings = _about_titles(titles)

    blank = all_equal(body, [""] * grid.shape[1]) & (grid.shape[1] > 1)
    check_size(int((~blank).sum()), grid.shape[1])
    sample = rows_of(rows_at(body, np.flatnonzero(~blank)[:50]))
    end = end_of_table(body, blank, header, sample)
    footer = [" ".join(filter(None, row)) for row in rows_of(body.iloc[end:][~blank[end:]])]
    if footer:
        warnings.append(f"Left out {counted(len(footer), 'footer row')}: {listed(footer)}.")
    if empty := int(blank.sum()) - (int(blank[end:].sum()) if footer else 0):
        warnings.append(f"Left out {counted(empty, 'empty row')}.")

    body, skipped = body.iloc[:end], blank[:end].copy()
    strays = find_strays(body, [*levels, header], sample, names_end, expected) if header else {}
    for what, rows in strays.items():
        skipped |= rows
        numbers = listed((body.index[rows] + 1).tolist())
        warnings.append(f"Left out {counted(int(rows.sum()), 'row')} {what}: row {numbers}.")
    data = body[~skipped] if skipped.any() else body

    written = [*start.names, *header[len(start.names) :]]
    kept = [at for at in range(grid.shape[1]) if any(written[at:][:1]) or not _all_blank(data[at])]
    check_size(len(data), len(kept))
    names, about_names = _names(written, kept, start, expected)
    cells = data[kept].set_axis(names, axis="columns")
    if is_skimmed:
        report = without_closing(cells, expected)
    else:
        report = untangle(cells, _among(merges, kept), expected)

    if len(unread := rows_to_skip(report, cells)):
        cells = cells.drop(index=unread)
    check_size(len(cells), len(kept))
    last_row = int(cells.index[-1])
    inside = [row for row in body.index[skipped].union(unread).tolist() if row < last_row]
    length = last_row + 1 - int(body.index[0]) - len(inside)
    options: dict[str, Any] = {}
    if inside or start.row:
        options["skiprows"] = [*range(start.row), *inside] if inside else start.row
    if last_row < grid.index[-1]:
        options["nrows"] = length
    if len(kept) < grid.shape[1]:
        options["usecols"] = range(len(kept)) if kept[-1] < len(kept) else kept
    if not header:
        options["header"] = None
    return Layout(
        cells.reset_index(drop=True),
        options,
        warnings + about_names + report.warnings,
        edits_for(report, cells.index),
        written=[str(cell) for cell in grid.iloc[0][kept]] if header else [],
        header_row=(start.row - start.levels + 2) * start.has_names,
        rows=length,
        numbers=cells.index,
        only_blank_rows_cut=not (footer or strays or len(unread)),
    )


def _names(
    written: list[str], kept: list[int], start: Start, expected: Expected
) -> tuple[list[str], list[str]]:
    if not start.has_names:
        names = [f"column_{column}" for column in kept]
        guess = f"No header row was found, so the columns are named {listed(names, 3)}."
        return names, [f"{guess} {_HEADER_FLAG}"] * (expected.read_as.header_row is None)
    names, warnings = final_names([written[column] for column in kept], expected)
    if start.levels > 1:
        joined = f"The {start.levels} rows of the header were joined, as in {names[-1]!r}."
        warnings.append(f"{joined} {_HEADER_FLAG}")
    return names, warnings


def _among(merges: Sequence[Merge], kept: list[int]) -> list[Merge]:
    """With their columns counted among those that are kept."""
    return [
        merge._replace(left=kept.index(merge.left), right=bisect.bisect(kept, merge.right) - 1)
        for merge in merges
        if merge.left in kept
    ]


def _about_titles(titles: Rows) -> list[str]:
    lines = [" ".join(filter(None, row)) for row in titles if any(row)]
    lines = [line for line in lines if not re.fullmatch(r"sep=.?", line)]
    if not lines:
        return []
    count = counted(len(lines), "title row")
    return [f"Left out {count} above the table: {listed(lines)}. {_HEADER_FLAG}"]


def _all_blank(column: pd.Series) -> bool:
    return not any(part.str.strip().ne("").any() for part in (column.head(20), column))
