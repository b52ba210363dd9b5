"""Tells from a few rows of a long table whether it is worth searching for subtotals.

If groups are short, both ends of the table hold several, each with its sum. If they are long, a
sum dwarfs the rows around it, and the first or the last stands at an end. A lone sum in the
middle has the longest figure, or a blank label.
"""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nbpilot_client.intake.formats.grid import rows_at
from nbpilot_client.intake.formats.report.figures import roles_of
from nbpilot_client.intake.formats.report.labels import written_once
from nbpilot_client.intake.formats.report.marks import marked
from nbpilot_client.intake.formats.report.subtotals import closing_totals, find_totals, stand_out
from nbpilot_client.intake.formats.report.words import Wording

END_ROWS = 200
_SEARCHED_COLUMNS = 3
_SPREAD_ROWS = 40


def telling_rows(cells: pd.DataFrame) -> pd.DataFrame:
    """Those with the longest figures or the shortest labels, and a few from all over."""
    roles, rows = roles_of(cells.head(END_ROWS)), set[int]()
    for positions, pick in [(roles.measures[::-1], np.argmax), (roles.labels, np.argmin)]:
        for position in positions[:_SEARCHED_COLUMNS]:
            lengths = pc.binary_length(pa.array(cells.iloc[:, position]))
            rows.add(int(pick(np.asarray(lengths))))
    rows.update(range(0, len(cells), max(1, len(cells) // _SPREAD_ROWS)))
    return rows_at(cells, sorted(rows))


def closing_rows(tail: pd.DataFrame) -> int:
    """How many of the last rows are surely totals, though the rows that they add are not here."""
    table = marked(tail)
    sizes = np.abs(table.figures.values)
    dwarfs = (sizes[-1] > 20 * np.nanmax(sizes[:-1], axis=0, initial=0)).any()
    return closing_totals(table) or int(dwarfs and table.wordings[-1] >= Wording.BARE)


def may_be_report(head: pd.DataFrame, middle: pd.DataFrame, tail: pd.DataFrame) -> bool:
    labels = written_once(head, roles_of(head), np.zeros(len(head), bool))
    has_long_group = any(rows.mean() > 0.9 for rows in labels.suspect.values())
    is_filled = bool(labels.covered or labels.undecided) or has_long_group
    return is_filled or may_have_totals(head, middle, tail)


def may_have_totals(head: pd.DataFrame, middle: pd.DataFrame, tail: pd.DataFrame) -> bool:
    table = marked(pd.concat([head, middle, tail]))
    verdict = find_totals(table)
    if (verdict.totals | verdict.undecided).any():
        return True
    says_total = np.flatnonzero(table.wordings >= Wording.BARE)
    if len(says_total) and stand_out(table, says_total, 1.3):
        return True
    is_rare = np.zeros(len(table.labels), bool)
    is_rare[[0, 1, -2, -1]] = True
    for rows in table.families():
        is_rare[rows] |= len(rows) <= 6
    sizes = np.abs(table.figures.values)
    ordinary = ~is_rare
    ordinary[len(head) : len(head) + len(middle)] = False
    largest = np.nanmax(sizes[ordinary], axis=0, initial=0)
    factors = np.where(table.is_marked[is_rare], 2, 5)[:, None]
    return bool(((sizes[is_rare] > factors * largest) & (largest > 0)).any())
