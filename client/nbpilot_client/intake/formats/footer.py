"""Finds where a table ends: above its notes, or above another table."""

import itertools
import re

import numpy as np
import pandas as pd

from nbpilot_client.intake.cells import MARKERS, is_figure, is_word
from nbpilot_client.intake.formats.grid import Mask, Rows, rows_at, rows_of
from nbpilot_client.intake.formats.header import figure_columns
from nbpilot_client.intake.formats.report.words import Wording, wording

_MAX_ROWS = 30
_HEADING = (
    r"(foot)?notes?|sources?|remarks?|legend|quellen?|anmerkung(en)?|hinweise?|remarques?|notas?"
    r"|fuente|fonte|bron|opmerking(en)?|uwagi|źródło|poznámk[ay]|zdroj|примечани[ея]|источник"
    r"|注|备注|備考"
)
_NOTE = re.compile(
    rf"(?i)[*#©†¹²³\x1a]|```|\(?\d+ rows?\b|({_HEADING}) ?([:：]|$)|generated|exported"
)
_TRUTHS = {"true", "false", "yes", "no", ""}


def end_of_table(body: pd.DataFrame, blank: Mask, header: list[str], sample: Rows) -> int:
    """The position after the last row of data. `sample` is the first rows that are not blank."""
    filled = np.flatnonzero(~blank[: _next_table(body, blank, header)])
    if body.shape[1] == 1:
        return int(filled[-1]) + 1
    tail = filled[-_MAX_ROWS - 1 :]
    rows, earlier = rows_of(rows_at(body, tail)), len(filled) - len(tail)
    gaps = [after for before, after in itertools.pairwise(tail) if after > before + 1]
    # Where blank rows are common, one of them marks nothing.
    is_marked = gaps and blank[: gaps[0] - 3].sum() <= len(filled) / 10
    apart_from = gaps[0] if is_marked else len(body)

    end = next(
        (at for at in range(1, len(rows)) if _are_notes(rows[at:], sample[: earlier + at])),
        len(rows),
    )
    while end > 1:
        row, above = rows[end - 1], sample[: earlier + end - 1]
        is_total = tail[end - 1] in gaps[-1:] and _says_total(row)
        if not (is_total or _is_note(row, above, tail[end - 1] >= apart_from)):
            break
        end -= 1
    return int(tail[end - 1]) + 1


def _next_table(body: pd.DataFrame, blank: Mask, header: list[str]) -> int:
    """Where a blank row is followed by new names above the numbers; else the end."""
    filled = np.flatnonzero(~blank)
    for at in np.flatnonzero(np.diff(filled) > 1)[:_MAX_ROWS] + 1:
        *above, row = rows_of(body.iloc[filled[max(0, at - 20) : at + 1]])
        figures = figure_columns(above)
        below = figure_columns(rows_of(body.iloc[filled[at + 1 : at + 4]]))
        names = [cell for cell in row if cell]
        is_header = len(set(names)) == len(names) > 1 and all(map(is_word, names))
        covers = figures and below and all(row[column] for column in figures | below)
        if is_header and covers and row != header:
            return int(filled[at])
    return len(body)


def _says_total(row: list[str]) -> bool:
    found, rest = wording(next(filter(None, row), ""))
    return not rest and found not in (Wording.NONE, Wording.PART)


def _written(row: list[str]) -> int:
    return len(row) - row.count("")


def _are_notes(block: Rows, above: Rows) -> bool:
    """Whether the last rows are remarks that are strewn over the columns.

    They are all sparse, and either have a heading or put words where the table has none.
    """
    usual = sorted(map(_written, above))[len(above) // 2]
    if any(_written(row) >= max(2, usual) for row in block[:1]) or len(above) < 2:
        return False
    figures = figure_columns(above)
    if _written(block[0]) == 1 and re.match(rf"(?i)({_HEADING}) ?([:：]|$)", "".join(block[0])):
        is_new = all(block[0][0] != row[0] or not row[0] for row in above)
        return is_new and all(_written(row) < usual or not _fits(row, figures) for row in block)
    if any(_fits(row, figures) for row in block) or any(map(_says_total, block)):
        return False
    columns = list(zip(*above, strict=True))
    typed = figures | {
        at for at, cells in enumerate(columns) if any(cells) and {*map(str.lower, cells)} <= _TRUTHS
    }
    strays = [
        any(_is_remark(row[at], row) and row[at] not in columns[at] for at in typed)
        or (not row[0] and all(columns[0]) and len(" ".join(row).split()) > 3 >= _written(row) * 2)
        for row in block
    ]
    opens = strays[0] or (_written(block[0]) == 1 < min(map(_written, above)) and usual > 2)
    return opens and any(strays) and all(_written(row) < usual for row in block)


def _fits(row: list[str], figures: set[int]) -> bool:
    return any(is_figure(row[at]) for at in figures)


def _is_remark(cell: str, row: list[str]) -> bool:
    """As opposed to a result such as "absent" beside a name."""
    is_prose = not row[0] or any(len(other.split()) > 2 for other in row)
    return is_word(cell) and cell.lower() not in _TRUTHS and is_prose


def _is_note(row: list[str], above: Rows, is_apart: bool) -> bool:
    if not row[0] or row[0] in MARKERS or is_figure(row[0]):
        return False
    column = [other[0] for other in above if other[0]]
    if row[0] in column or (wording(row[0])[0] >= Wording.PART and any(map(is_figure, row))):
        return False
    if _written(row) > 1:
        sparsest = min(map(_written, above[: max(1, len(above) // 2)]))
        is_short = _written(row) <= sparsest / 2 or (
            _written(row) < sparsest and not _fits(row, figure_columns(above))
        )
        return row[0].endswith(":") or (is_short and (is_apart or bool(_NOTE.match(row[0]))))
    if _NOTE.match(row[0]):
        return not all(_NOTE.match(cell) for cell in column[:3])
    longest = max((len(cell.split()) for cell in column[: max(1, len(column) // 2)]), default=0)
    return is_apart or 0 in figure_columns(above) or len(row[0].split()) > 2 * longest + 2
