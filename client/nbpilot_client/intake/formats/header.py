"""Finds where a table starts among the first rows, and whether that row holds its names."""

import itertools
import re
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass

from nbpilot_client.intake.cells import MARKERS, is_figure, is_word, name_key
from nbpilot_client.intake.errors import Refusal
from nbpilot_client.intake.formats.grid import Rows

_MAX_TITLE_ROWS = 100
_JUDGED_COLUMNS = 200


@dataclass(frozen=True)
class Start:
    row: int
    has_names: bool
    levels: int = 1
    """How many rows the header has, of which `row` is the last."""
    names: tuple[str, ...] = ()
    """If they are not those of `row` alone."""


def chosen_start(rows: Rows, header_row: int) -> Start:
    if header_row == 0:
        usual = Counter(map(len, filter(any, rows))).most_common(1)[0][0]
        first = (
            at for at, row in enumerate(rows) if len(row) >= usual and _filled(row) >= min(2, usual)
        )
        return Start(next(first, 0), has_names=False)
    if header_row >= len(rows):
        raise Refusal(f"--header-row {header_row} leaves no data: it has {len(rows):,} rows")
    row, below = rows[header_row - 1], _body(rows, header_row - 1)
    if not any(row):
        raise Refusal(f"--header-row {header_row} is an empty row")
    if below and _filled(row) == 1 < min(map(_filled, below[:20])) - (row[0] == ""):
        raise Refusal(f"--header-row {header_row} has one name for several columns")
    return Start(header_row - 1, has_names=True)


def find_start(rows: Rows, known: Collection[str]) -> Start:
    """`known` are names to expect, which settle the matter if they appear."""
    keys = set(map(name_key, known))
    matches = [len(keys.intersection(map(name_key, row))) for row in rows[:30]] if keys else [0]
    best = matches.index(max(matches))
    if matches[best] > min(len(keys), _filled(rows[best])) / 2 and _filled(rows[best]) >= min(
        2, max(map(_filled, rows))
    ):
        return Start(best, has_names=True)
    first = _first_row(rows)
    return Start(first, has_names=not _is_data(rows[first], _body(rows, first)))


def figure_columns(body: Rows) -> set[int]:
    """The positions of the columns that hold mostly numbers or dates, among the first few."""
    found = set()
    start = (row[:_JUDGED_COLUMNS] for row in body[:50])
    for index, column in enumerate(itertools.zip_longest(*start, fillvalue="")):
        values = [cell for cell in column if cell not in MARKERS]
        if sum(map(is_figure, values)) > len(values) / 2:
            found.add(index)
    return found


def _filled(row: list[str]) -> int:
    return len(row) - row.count("")


def _body(rows: Rows, header: int) -> Rows:
    return [row for row in rows[header + 1 :] if any(row) and row != rows[header]]


def _first_row(rows: Rows) -> int:
    used = [i for i, row in enumerate(rows) if any(row) and not re.match(r"```|sep=.?$", row[0])]
    used = used or [0]
    uncommented = [i for i in used if not "".join(rows[i][:1]).startswith("#")]
    if uncommented and _names_figures(rows, uncommented[0]):
        used = [i for i in used if i >= uncommented[0]]
    widths = Counter(_filled(rows[i]) for i in used)
    usual = max(widths, key=lambda width: width**2 * widths[width])
    used = used[:_MAX_TITLE_ROWS]
    first = next((i for i in used if _filled(rows[i]) >= usual), used[0])

    for later in (i for i in used[:30] if i > first and _names_figures(rows, i)):
        if _replaces_header(rows, first, later, [rows[i] for i in used if i < later], usual):
            return later
    if _names_figures(rows, first):
        numbered = [i for i in used if i < first and is_figure(rows[i][0])]
        is_second = len(numbered) > len(_body(rows, first)) and _names_figures(rows, used[0])
        return used[0] if is_second else first
    # A header with blank names, and sparse first rows of data, are narrower than `usual`.
    above = [i for i in used if i < first]
    if any(_is_detail(rows[i]) or _is_dated(rows[i]) for i in above):
        above = [i for i in above if _filled(rows[i]) > 2]
    return next((i for i in above if not _is_title(rows[i], usual)), first)


def _replaces_header(rows: Rows, first: int, later: int, above: Rows, usual: int) -> bool:
    """Whether all that is above a row of names is a preamble, although it starts like a table."""
    if later == first + 1 and len(set(rows[first])) <= len(rows[first]) / 2:
        return True  # The names of groups of columns.
    if len(rows[first]) >= len(rows[later]) and _filled(rows[first]) > usual:
        return False  # Below a complete header, a row of words is data or units.
    is_wider = _filled(rows[later]) > max(map(_filled, above))
    is_pairs = all(_filled(row) <= 2 and not is_figure(row[0]) for row in above)
    is_lesser = len(above) <= len(_body(rows, later)) + 1 or all(map(_is_detail, above[1:]))
    return (is_wider and (is_pairs or is_lesser)) or (not any(rows[later - 1]) and is_lesser)


def _is_dated(row: list[str]) -> bool:
    """Such as `Exported, 2024-01-31`."""
    return _filled(row) == 2 and is_word(row[0]) and any(map(is_figure, row))


def _is_detail(row: list[str]) -> bool:
    """Such as `Account:, 1234`."""
    return bool(row) and row[0].endswith(":")


def _is_title(row: list[str], usual: int) -> bool:
    if row[0] == "" and _filled(row) == usual - 1:
        return False  # The header of a saved index.
    return _is_detail(row) or _filled(row) <= max(1, usual / 2)


def _names_figures(rows: Rows, index: int) -> bool:
    """Whether a row is all words, and names most of the columns of numbers or dates below it."""
    row = rows[index]
    if _filled(row) < 2 or any(map(is_figure, row)):
        return False
    figures = figure_columns(_body(rows[: index + 52], index))
    return sum(is_word(row[column]) for column in figures if column < len(row)) > len(figures) / 2


def _is_data(row: list[str], body: Rows) -> bool:
    if not body:
        return all(is_figure(cell) for cell in row if cell) or sum(map(is_figure, row)) > 1
    figures = figure_columns(body)
    if max(map(len, body)) == len(row) + 1 and not any(map(is_figure, row)):
        return False  # R leaves out the name of its row names.
    above_figures = [row[column] for column in sorted(figures) if column < len(row)]
    if not any(map(is_figure, above_figures)):
        return not any(map(is_word, above_figures)) and _recurs(row, body)
    if any(map(is_word, above_figures)):
        return sum(map(is_word, above_figures)) < len(above_figures) / 2 and _recurs(row, body)
    judged = enumerate(row[:_JUDGED_COLUMNS])
    if any(is_figure(cell) for column, cell in judged if column not in figures):
        return _recurs(row, body)
    return not _are_labels(row, body[0])


def _recurs(row: list[str], body: Rows) -> bool:
    """Whether most of a row's words appear again in their own columns, or are prose."""
    words = [(column, cell) for column, cell in enumerate(row) if is_word(cell)]
    again = sum(any(other[at : at + 1] == [cell] for other in body) for at, cell in words)
    has_sentence = any(len(cell.split()) > 4 for _, cell in words)
    return again + has_sentence > len(words) / 2 and again > 0


def _are_labels(row: list[str], below: list[str]) -> bool:
    """Whether a row's figures are years, dates, positions or a scale, unlike those below."""
    pairs = [(cell, under) for cell, under in zip(row, below, strict=False) if is_figure(cell)]
    if not pairs:
        return True
    cells, under = [cell for cell, _ in pairs], [cell for _, cell in pairs]
    for period in (r"(19|20)\d\d", r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4}.*"):
        if all(re.fullmatch(period, cell) for cell in cells):
            return not all(re.fullmatch(period, cell) for cell in under)
    if len(cells) > 1 and cells == [str(position) for position in range(len(cells))]:
        return True
    counts_from_one = cells == [str(position + 1) for position in range(len(cells))]
    return (len(cells) >= 6 or counts_from_one) and _ascend(cells) and not _ascend(under)


def _ascend(cells: list[str]) -> bool:
    try:
        return all(float(a) < float(b) for a, b in itertools.pairwise(cells))
    except ValueError:
        return False
