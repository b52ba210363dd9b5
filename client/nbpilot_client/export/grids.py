"""Tables as rows of text, from a cell's HTML and from a result's CSV."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, takewhile
from pathlib import Path

import lxml.html

from nbpilot_client.export.folder import output_path

_MAX_SPAN = 1000
_LONGEST_FIELD = 2**31 - 1


@dataclass(frozen=True)
class Grid:
    """A table as it was printed."""

    header: list[str]
    rows: list[list[str]]
    labels: int = 0
    """How many of the first columns are its index."""
    more: int = 0
    """How many rows follow these."""
    is_cut: bool = False
    """Whether rows or columns were left out in printing it."""
    flush_right: tuple[int, ...] = ()
    """The columns that its author set so."""


def parsed_tables(html: str) -> lxml.html.HtmlElement | None:
    """None if it has no table, or is a widget, which is nothing without its scripts."""
    if "<table" not in html or "<script" in html:
        return None
    return lxml.html.document_fromstring(html.encode(), lxml.html.HTMLParser(encoding="utf-8"))


def grid_of(table: lxml.html.HtmlElement) -> Grid:
    """A label stands in every place that it spans, and several header rows become one."""
    grid: dict[tuple[int, int], str] = {}
    lines = table.xpath("./tr | ./*/tr")
    for y, line in enumerate(lines):
        for cell in line.xpath("./th | ./td"):
            x = next(x for x in count() if (y, x) not in grid)
            high, wide = (_span(cell.get(name, "")) for name in ("rowspan", "colspan"))
            text = cell.text_content().strip()
            grid |= {(y + dy, x + dx): text for dy in range(high) for dx in range(wide)}
    width = max((x + 1 for _, x in grid), default=0)
    rows = [[grid.get((y, x), "") for x in range(width)] for y in range(len(lines))]
    depth = len(table.xpath("./thead/tr"))
    first = lines[depth].xpath("./th | ./td") if rows[depth:] else []
    labels = sum(1 for _ in takewhile(lambda cell: cell.tag == "th", first))
    above = [[row[x] for row in rows[:depth] if row[x]] for x in range(width)]
    # Over the index, pandas has the name of the columns' axis first, and then the index's own.
    header = [" ".join(names[-1:] if x < labels else names) for x, names in enumerate(above)]
    return Grid(header, rows[depth:], labels)


def saved_rows(folder: Path, name: str) -> Iterator[list[str]]:
    """Of a result table, the header first."""
    csv.field_size_limit(_LONGEST_FIELD)
    with output_path(folder, name).open(encoding="utf-8-sig", errors="replace", newline="") as file:
        yield from csv.reader(file)


def unguarded(text: str) -> str:
    """Without the quote that a cell put before it, lest a spreadsheet run it from the CSV."""
    return re.sub(r"^'(?=\s*[-+=@].)", "", text, flags=re.DOTALL)


def _span(given: str) -> int:
    return min(int(given), _MAX_SPAN) if given.isdecimal() else 1
