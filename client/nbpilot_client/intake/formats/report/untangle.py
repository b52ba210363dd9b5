"""Makes a report into plain rows, and says what that took."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from nbpilot_client.intake.errors import Refusal, counted, listed
from nbpilot_client.intake.formats.book import Merge
from nbpilot_client.intake.formats.grid import Mask
from nbpilot_client.intake.formats.report.figures import roles_of, texts
from nbpilot_client.intake.formats.report.glance import (
    END_ROWS,
    closing_rows,
    may_have_totals,
    telling_rows,
)
from nbpilot_client.intake.formats.report.labels import written_once
from nbpilot_client.intake.formats.report.marks import marked
from nbpilot_client.intake.formats.report.subtotals import Verdict, find_totals
from nbpilot_client.intake.raw import Expected

_LONG_ROWS = 3000
_EITHER = "Give --layout report to {}, or --layout plain to read the rows as they stand"


@dataclass
class Untangled:
    """Columns are named, and rows have their numbers in the file."""

    skipped: pd.Index
    """Rows that need not be read."""
    headings: pd.Index
    """Rows that are read only for a label of the rows below them."""
    covered: dict[str, pd.Index] = field(default_factory=dict)
    """Cells that take the value above them."""
    cleared: dict[str, pd.Index] = field(default_factory=dict)
    """Values that lie hidden under a merged cell."""
    warnings: list[str] = field(default_factory=list)


def untangle(cells: pd.DataFrame, merges: list[Merge], expected: Expected) -> Untangled:
    """The columns of `merges` are positions in `cells`."""
    found = Untangled(cells.index[:0], cells.index[:0])
    if cells.shape[1] < 2:
        return found
    cells, merged = _unmerged(cells, merges, found)
    is_total = is_above = np.zeros(len(cells), bool)
    if expected.read_as.layout != "plain" and _is_worth_searching(cells):
        verdict = _settled(find_totals(marked(cells)), cells, expected)
        found.warnings += _about_totals(verdict, cells)
        is_total, is_above = verdict.totals, verdict.above

    for rows in merged.values():  # A total's row may hold the label for those below.
        is_above = is_above | (is_total & ~rows & np.append(rows[1:], False))
    is_read = ~is_total | is_above
    read = cells if is_read.all() else cells[is_read]
    covered = {position: rows[is_read] for position, rows in merged.items()}
    if expected.read_as.layout != "plain" and not merged:
        opens_group = (is_above | np.append(False, (is_total & ~is_above)[:-1]))[is_read]
        covered = _with_blanks(read, opens_group, expected, found)

    gives_label = np.zeros(len(read), bool)
    for position, rows in covered.items():
        found.covered[str(cells.columns[position])] = read.index[rows]
        gives_label |= ~rows & np.append(rows[1:], False)
    is_heading = _headings(read, gives_label, list(covered), is_total, is_read)
    if (plain := is_heading & ~is_total[is_read]).any():
        found.warnings.append(
            f"Left out {counted(int(plain.sum()), 'row')} with only a group's name: "
            f"{_quoted(read, plain)}."
        )
    found.headings = read.index[gives_label & (is_heading | is_total[is_read])]
    found.skipped = cells.index[is_total].union(read.index[is_heading]).difference(found.headings)
    return found


def without_closing(cells: pd.DataFrame, expected: Expected) -> Untangled:
    """For a big file, of which `cells` has only some rows: leaves out the totals that end it."""
    verdict = Verdict.empty(len(cells))
    if expected.read_as.layout != "plain":
        verdict.totals[len(cells) - closing_rows(cells.tail(END_ROWS)) :] = True
    warnings = _about_totals(verdict, cells)
    return Untangled(cells.index[verdict.totals], cells.index[:0], warnings=warnings)


def _is_worth_searching(cells: pd.DataFrame) -> bool:
    if len(cells) <= _LONG_ROWS:
        return True
    middle = telling_rows(cells.iloc[END_ROWS:-END_ROWS])
    return may_have_totals(cells.head(END_ROWS), middle, cells.tail(END_ROWS))


def _unmerged(
    cells: pd.DataFrame, merges: list[Merge], found: Untangled
) -> tuple[pd.DataFrame, dict[int, Mask]]:
    """A merged label applies to each of its rows. A merged amount must count only once."""
    below, hidden = dict[int, Mask](), dict[int, Mask]()
    for merge in merges:
        if merge.top in cells.index:
            first, end = cells.index.searchsorted([merge.top, merge.bottom + 1])
            for position in range(merge.left, merge.right + 1):
                is_first = position == merge.left
                masks = below if is_first else hidden
                masks.setdefault(position, np.zeros(len(cells), bool))[first + is_first : end] = (
                    True
                )
    below = {position: rows for position, rows in sorted(below.items()) if rows.any()}
    amounts = [position for position in below if _is_amount(cells, position)]
    cells = cells.copy() if merges else cells
    for position in {*below, *hidden}:
        under = below.get(position, False) | hidden.get(position, False)
        copies = under & (texts(cells, [position])[:, 0] != "")
        if copies.any():
            found.cleared[str(cells.columns[position])] = cells.index[copies]
            cells.iloc[np.flatnonzero(copies), position] = ""
    if labels := [cells.columns[position] for position in below if position not in amounts]:
        found.warnings.append(
            f"Merged cells in {listed(labels)} apply to every row that they span."
        )
    if amounts:
        found.warnings.append(
            f"A merged number in {listed([cells.columns[at] for at in amounts])} counts once, in "
            "its first row, and is missing in the other rows that it spans."
        )
    return cells, {position: rows for position, rows in below.items() if position not in amounts}


def _is_amount(cells: pd.DataFrame, position: int) -> bool:
    column = cells.iloc[:, [position]]
    written = column[column.iloc[:, 0].ne("").to_numpy(bool)]
    leads = position == 0 and all(map(str.isdigit, written.iloc[:, 0]))
    return bool(roles_of(written).measures) and not leads


def _settled(verdict: Verdict, cells: pd.DataFrame, expected: Expected) -> Verdict:
    if expected.read_as.layout == "report":
        # One who answers a stop means those rows, and not also a firm that is called Total.
        verdict.totals |= verdict.undecided if verdict.undecided.any() else verdict.suspect
        verdict.suspect &= ~verdict.totals
    elif expected.every_row:  # A prediction too many spoils no other.
        verdict.suspect |= verdict.undecided
    elif verdict.undecided.any():
        raise Refusal(
            f"it is not clear whether some rows are data or totals of other rows: "
            f"{_quoted(cells, verdict.undecided)}. {_EITHER.format('leave them out')}"
        )
    return verdict


def _about_totals(verdict: Verdict, cells: pd.DataFrame) -> list[str]:
    warnings = []
    if count := int(verdict.totals.sum()):
        warnings.append(
            f"Left out {counted(count, 'row')} of totals: {_quoted(cells, verdict.totals)}. "
            "To keep every row, give --layout plain."
        )
    if verdict.inexact.any():
        warnings.append(
            f"Not the sum of the rows that were read: {_quoted(cells, verdict.inexact)}. "
            "Figures are computed from those rows."
        )
    if verdict.suspect.any():
        warnings.append(
            f"Kept as data, though like a total: {_quoted(cells, verdict.suspect)}. "
            "To leave such rows out, give --layout report."
        )
    return warnings


def _with_blanks(
    cells: pd.DataFrame, opens_group: Mask, expected: Expected, found: Untangled
) -> dict[int, Mask]:
    if not cells.iloc[:END_ROWS, :END_ROWS].eq("").to_numpy(bool).any():
        return {}
    labels = written_once(cells, roles_of(cells), opens_group)
    if expected.read_as.layout == "report":
        labels.covered |= labels.undecided | labels.suspect
    elif labels.undecided and not expected.every_row:
        name = cells.columns[next(iter(labels.undecided))]
        raise Refusal(
            f"it is not clear whether the blanks in column {name!r} are missing, or stand for the "
            f"label above them. {_EITHER.format('fill them')}"
        )
    elif doubts := [cells.columns[at] for at in labels.undecided | labels.suspect]:
        found.warnings.append(
            f"Blanks in {listed(doubts)} were read as missing. If they stand for the label above "
            "them, give --layout report."
        )
    if filled := [cells.columns[at] for at in labels.covered]:
        found.warnings.append(
            f"Labels in {listed(filled)} are written once for a group, so each was given to the "
            "blanks below it. To keep the blanks, give --layout plain."
        )
    return labels.covered


def _headings(
    read: pd.DataFrame, gives_label: Mask, filled: list[int], is_total: Mask, is_read: Mask
) -> Mask:
    """Rows that hold only a group's name: above blanks, or after each subtotal."""
    if not gives_label.any() and is_total.sum() < 2:
        return np.zeros(len(read), bool)
    written = read.apply(lambda column: column.str.strip().ne("")).to_numpy(bool)
    is_heading: Mask = gives_label & ~np.delete(written, filled or [], axis=1).any(axis=1)
    is_alone = written[:, 0] & (written.sum(axis=1) == 1)
    opens: Mask = is_alone & np.append(True, is_total[:-1])[is_read]
    return is_heading | opens if opens.sum() > 1 else is_heading


def _quoted(cells: pd.DataFrame, rows: Mask) -> str:
    shown = cells[rows].iloc[:3, :8]
    lines = (" ".join(" ".join(row).split())[:60] for row in shown.to_numpy(object))
    text = ", ".join(
        f"row {at + 1} ({line!r})" for at, line in zip(shown.index, lines, strict=True)
    )
    return text + (f" and {rows.sum() - 3:,} more" if rows.sum() > 3 else "")
