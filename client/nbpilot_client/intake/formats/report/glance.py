"""Tells from a few rows of a long table whether it is worth searching for subtotals.

If groups are short, both ends of the table hold several, each with its sum. If they are long, a
sum dwarfs the rows around it, and the first or the last stands at an end.
"""

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from nbpilot_client.intake.formats.report.figures import roles_of
from nbpilot_client.intake.formats.report.labels import written_once
from nbpilot_client.intake.formats.report.marks import marked
from nbpilot_client.intake.formats.report.subtotals import closing_totals, find_totals, stand_out
from nbpilot_client.intake.formats.report.words import ANY_WORD, Wording

END_ROWS = 300
_SEARCHED_COLUMNS = 2
_BLOCK_ROWS = 1000
_MAX_WORDED = 20


def worded_rows(cells: pd.DataFrame) -> pd.DataFrame:
    """Some of the rows that say "Total" in their first labels."""
    rows: set[int] = set()
    for position in roles_of(cells).labels[:_SEARCHED_COLUMNS]:
        column = pa.table({"": cells.iloc[:, position]})[0].combine_chunks()
        # One search of many cells joined is far quicker than one of each.
        starts = [*range(0, len(column), _BLOCK_ROWS), len(column)]
        blocks = pa.LargeListArray.from_arrays(starts, column)
        joined = pc.binary_join(blocks, pa.scalar("\n", column.type))
        for block in np.flatnonzero(pc.match_substring_regex(joined, ANY_WORD))[:_MAX_WORDED]:
            found = np.flatnonzero(pc.match_substring_regex(blocks[block].values, ANY_WORD))
            rows.update((starts[block] + found[:2]).tolist())
    return cells.iloc[sorted(rows)]


def closing_rows(tail: pd.DataFrame) -> int:
    """How many of the last rows are surely totals, though the rows that they add are not here."""
    table = marked(tail)
    sizes = np.abs(table.figures.values)
    dwarfs = (sizes[-1] > 20 * np.nanmax(sizes[:-1], axis=0, initial=0)).any()
    return closing_totals(table) or int(dwarfs and table.wordings[-1] >= Wording.BARE)


def may_be_report(head: pd.DataFrame, worded: pd.DataFrame, tail: pd.DataFrame) -> bool:
    none = np.zeros(len(head), bool)
    labels = written_once(head, roles_of(head), {}, none, none)
    return bool(labels.covered or labels.undecided or labels.suspect) or may_have_totals(
        head, worded, tail
    )


def may_have_totals(head: pd.DataFrame, worded: pd.DataFrame, tail: pd.DataFrame) -> bool:
    table = marked(pd.concat([head, worded, tail]))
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
    largest = np.nanmax(sizes[~is_rare], axis=0, initial=0)
    factors = np.where(table.is_marked[is_rare], 2, 5)[:, None]
    return bool(((sizes[is_rare] > factors * largest) & (largest > 0)).any())
