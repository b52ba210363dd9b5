"""Joins the rows of a header that groups its columns, so that each has one name."""

import itertools
import re
from dataclasses import replace

from nbpilot_client.intake.cells import is_figure, is_word
from nbpilot_client.intake.formats.book import Merge
from nbpilot_client.intake.formats.grid import Rows
from nbpilot_client.intake.formats.header import Start, figure_columns

_MAX_ROWS = 4
_PERIOD = re.compile(r"(19|20)\d\d([-/]\d\d)?|\d{1,4}[-/.]\d\d?[-/.]\d{1,4}( 00:00:00)?")


def with_all_levels(rows: Rows, start: Start, merges: list[Merge], may_rise: bool) -> Start:
    """`start` is one row of the header. The result's `row` is its last."""
    if not start.has_names:
        return start
    near = rows[: start.row + 60]
    width = max(map(len, near[start.row :]))
    grid = [[*row, *[""] * width][:width] for row in near]
    merges = [merge for merge in merges if merge.top < start.row + _MAX_ROWS]
    top = bottom = start.row
    while bottom - top + 1 < _MAX_ROWS and _goes_on(grid, top, bottom + 1, merges):
        bottom += 1
    while (
        may_rise and top and bottom - top + 1 < _MAX_ROWS and _groups(grid, top - 1, bottom, merges)
    ):
        top -= 1
    if top == bottom:
        return start
    names = _joined(grid, top, bottom, merges)
    return replace(start, row=bottom, levels=bottom - top + 1, names=tuple(names))


def _goes_on(grid: Rows, top: int, lower: int, merges: list[Merge]) -> bool:
    """Whether the row below the header so far is more of it."""
    if lower + 1 >= len(grid) or not any(row := grid[lower]):
        return False
    if any(merge.top < lower <= merge.bottom and merge.top >= top for merge in merges):
        return True
    names = _joined(grid, top, lower - 1, merges)
    if lower - top > 1 and not any(name and cell for name, cell in zip(names, row, strict=True)):
        return True  # pandas gives the name of an index a row of its own.
    body = [other for other in grid[lower + 1 :] if any(other)]
    over_figures = [(row[at], body[0][at]) for at in figure_columns(body) if row[at]]
    are_names = bool(over_figures) and all(
        is_word(cell) or (_PERIOD.fullmatch(cell) and not _PERIOD.fullmatch(below))
        for cell, below in over_figures
    )
    written = [name for name, cell in zip(names, row, strict=True) if cell]
    has_unnamed = any(not names[at] and row[at] for at in figure_columns(body))
    is_unfinished = has_unnamed or len(set(written)) < len(written)
    return are_names and is_unfinished


def _groups(grid: Rows, upper: int, bottom: int, merges: list[Merge]) -> bool:
    """Whether the row above the header so far names groups of its columns, and is no title."""
    row, names = grid[upper], _joined(grid, upper + 1, bottom, merges)
    written = [cell for cell in row if cell]
    if not written or any(
        cell.endswith(":") or ": " in cell or (is_figure(cell) and not _PERIOD.fullmatch(cell))
        for cell in written
    ):
        return False
    if any(merge.top == upper < merge.bottom for merge in merges):
        return True
    first = next(at for at, column in enumerate(zip(*grid[upper:], strict=True)) if any(column))
    if row[first].startswith("#") or (len(set(written)) == 1 and row[first]):
        return False
    joined = _joined(grid, upper, bottom, merges)
    if len(set(joined) - {""}) > len(set(names) - {""}):
        return not (len(written) == 2 and row[first] and is_figure(written[1]) and "" in names)
    spread = _spread(grid, upper, upper, bottom, merges)
    spans = sum(bool(name) and len(list(run)) > 1 for name, run in itertools.groupby(spread))
    # Names that are distinct already are kept, unless the table is a grid of groups by members.
    return not row[first] and spans >= (1 if any(map(_PERIOD.fullmatch, names)) else 2)


def _joined(grid: Rows, top: int, bottom: int, merges: list[Merge]) -> list[str]:
    levels = [_spread(grid, top, level, bottom, merges) for level in range(top, bottom)]
    levels.append(_across_merges(grid[bottom], bottom, merges))
    return [" ".join(dict.fromkeys(filter(None, parts))) for parts in zip(*levels, strict=True)]


def _across_merges(row: list[str], level: int, merges: list[Merge]) -> list[str]:
    firsts = {
        at: merge.left
        for merge in merges
        if merge.top == level
        for at in range(merge.left, min(merge.right + 1, len(row)))
    }
    return [row[firsts.get(at, at)] for at in range(len(row))]


def _spread(grid: Rows, top: int, level: int, bottom: int, merges: list[Merge]) -> list[str]:
    """A row of the header, with each name over all the columns that it spans."""
    row, below = _across_merges(grid[level], level, merges), grid[level + 1]
    if any(merge.top == level for merge in merges):
        return row
    length, lengths = 1, set[int]()
    for at in range(1, len(row)):
        is_cut = row[at] or any(higher[at] for higher in grid[top:level])
        # After groups of one size, a last column such as "Total" belongs to none.
        is_past = lengths == {length} and not any(row[at:])
        is_deeper = any(lower[at] for lower in grid[level + 1 : bottom + 1])
        if row[at - 1] and is_deeper and below[at - length] and not is_cut and not is_past:
            row[at], length = row[at - 1], length + 1
        else:
            lengths, length = lengths | ({length} - {1}), 1
    return row
