"""One known table of sales, saved with the habits that people and spreadsheets have.

Nothing here knows how nbpilot reads a file. A habit is a key with a value; one that is absent
leaves that side of the file clean.
"""

import csv
import io
import random
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby

from openpyxl import Workbook

COLUMNS = ["region", "version", "date", "units", "sales"]
_REGIONS = {
    "cp1250": ["Plzeň", "Střední Čechy", "Łódź", "Ústí nad Labem"],
    "cp1252": ["Zürich", "Île-de-France", "Köln", "São Paulo"],
    None: ["North", "South", "East", "West"],
}
_CODES = {
    "versions": ["2.1", "2.10", "2.2", "2.20", "2.9"],
    "wells": ["1E2", "10E1", "1E3", "2E1"],
    "diagnoses": ["038.9", "38.9", "250.0", "250.00", "401.1"],
    "zeros": ["007", "07", "010", "120"],
    None: ["alpha", "beta", "gamma"],
}
_MONTHS = "Januar Februar März April Mai Juni Juli August September Oktober November Dezember"
_NOTES = ["Source: the sales ledger, as of 3 March 2025", "* Amounts exclude VAT; 2024 is final."]

ANYWHERE = {
    "title": ["alone", "spaced"],
    "header": ["two rows"],
    "subtotals": ["named", "Subtotal", "Zwischensumme", "Celkem", "unnamed", "above"],
    "grand total": ["Grand Total", "Total", "Gesamt", "unnamed"],
    "spacers": [True],
    "notes": ["close", "spaced"],
    "dates": ["+09:00", "-08:00", "summer", "day first", "month names"],
    "codes": [name for name in _CODES if name],
    "gaps": ["region", "sales", "both"],
    "halves": ["files"],
}
IN_TEXT = {
    "separator": [";", "\t", "|"],
    "encoding": ["utf-8-sig", "utf-16", "cp1250", "cp1252"],
    "numbers": ["1,234.50", "1.234,50", "1234,50"],
    "lines": ["crlf", "trailing", "quoted"],
}
IN_WORKBOOKS = {
    "merges": [True, True, True, True, "undone"],
    "margin": [True],
    "cover": [True],
    "halves": ["sheets", "sheets", "files"],
    "dates": [*ANYWHERE["dates"], "day numbers"],
}


@dataclass(frozen=True)
class Sale:
    region: str | None
    version: str
    date: datetime
    units: int
    sales: float | None


def drawn(seed):
    """About a third of the habits that suit one format."""
    draw = random.Random(seed)
    is_workbook = draw.random() < 0.45
    options = ANYWHERE | (IN_WORKBOOKS if is_workbook else IN_TEXT)
    habits = {name: draw.choice(values) for name, values in options.items() if draw.random() < 0.36}
    if habits.get("merges") == "undone":  # then nobody could tell "as above" from "not known"
        habits.pop("gaps", None)
    return habits | {"workbook": True} if is_workbook else habits


def sales(seed, habits):
    """In the order of their regions. Some fall within hours of a new year."""
    draw, rows = random.Random(seed), []
    regions = _REGIONS.get(habits.get("encoding"), _REGIONS[None])
    unknown = [None] * (habits.get("gaps") in ("region", "both"))
    for region in [*regions, *unknown]:
        for number in range(draw.randint(6, 12) if region else 4):
            date = datetime(2023, 1, 1, 12) + timedelta(days=draw.randrange(730))
            date = {1: datetime(2024, 1, 1, 0, 30), 2: datetime(2023, 12, 31, 23)}.get(number, date)
            amount = draw.randrange(500, 400_000) / 100
            is_blank = number == 3 and habits.get("gaps") in ("sales", "both")
            code = draw.choice(_CODES[habits.get("codes")])
            rows.append(Sale(region, code, date, draw.randint(1, 40), None if is_blank else amount))
    return rows


def totals(rows, by):
    found = defaultdict(float)
    for row in rows:
        found[str(row.date.year) if by == "year" else getattr(row, by) or ""] += row.sales or 0
    return dict(found)


def save(folder, rows, habits):
    """The paths of the files."""
    halves = {"H1": rows[::2], "H2": rows[1::2]} if "halves" in habits else {"Sales": rows}
    grids = {name: _Grid(part, habits) for name, part in halves.items()}
    if "workbook" not in habits:
        return [_text(folder / f"{name}.csv", grid, habits) for name, grid in grids.items()]
    if habits.get("halves") == "files":
        return [_workbook(folder / f"{n}.xlsx", {"Sheet1": g}, habits) for n, g in grids.items()]
    return [_workbook(folder / "sales.xlsx", grids, habits)]


class _Grid:
    """The cells of a report. A merge is its first and last row, then its first and last column."""

    def __init__(self, rows, habits):
        self.lines, self.merges, self.habits = [], [], habits
        if "title" in habits:
            self.merges.append((0, 0, 0, 4))
            self.lines += [
                ["Sales by region, 2023 and 2024"],
                *[[]] * (habits["title"] == "spaced"),
            ]
        self._header()
        for region, part in groupby(rows, lambda row: row.region):
            self._region(region, list(part))
        if label := habits.get("grand total"):
            self._total(label, rows)
        if "notes" in habits:
            self.lines += [*[[]] * (habits["notes"] == "spaced"), *([note] for note in _NOTES)]

    def _header(self):
        at = len(self.lines)
        if "header" not in self.habits:
            self.lines.append(COLUMNS)
            return
        self.lines += [[*COLUMNS[:3], "Actual", None], [None, None, None, *COLUMNS[3:]]]
        self.merges += [(at, at, 3, 4), *((at, at + 1, place, place) for place in range(3))]

    def _region(self, region, rows):
        style = self.habits.get("subtotals")
        label = f"{region or '(blank)'} Total" if style in ("named", "above") else style
        if style == "above":
            self._total(label, rows)
        start, merges = len(self.lines), region and self.habits.get("merges")
        for number, row in enumerate(rows):
            shown = None if merges and number else region
            self.lines.append([shown, row.version, self._date(row, number), row.units, row.sales])
        if merges is True:
            self.merges.append((start, len(self.lines) - 1, 0, 0))
        if style and style != "above":
            self._total(label, rows)
        self.lines += [[]] * ("spacers" in self.habits)

    def _total(self, label, rows):
        sums = [sum(row.units for row in rows), round(sum(row.sales or 0 for row in rows), 2)]
        self.lines.append([None if label == "unnamed" else label, None, None, *sums])

    def _date(self, row, number):
        date, style = row.date, self.habits.get("dates")
        match style:
            case None:
                return date.date()
            case "day numbers":
                return date.date() if number % 3 else (date - datetime(1899, 12, 30)).days
            case "day first":
                return f"{date:%d.%m.%Y}"
            case "month names":
                return f"{date.day}. {_MONTHS.split()[date.month - 1]} {date.year}"
            case "summer":
                return date.isoformat() + ("+02:00" if 4 <= date.month <= 10 else "+01:00")
        return date.isoformat() + style


def _text(path, grid, habits):
    style, lines = habits.get("numbers"), habits.get("lines")

    def shown(cell):
        if not isinstance(cell, float):
            return cell
        text = f"{cell:,.2f}" if style in ("1,234.50", "1.234,50") else f"{cell:.2f}"
        return text.translate(str.maketrans(",.", ".,")) if style and style[-3] == "," else text

    text = io.StringIO()
    writer = csv.writer(
        text,
        delimiter=habits.get("separator", ","),
        lineterminator="\r\n" if lines == "crlf" else "\n",
        quoting=csv.QUOTE_ALL if lines == "quoted" else csv.QUOTE_MINIMAL,
    )
    width = {"crlf": len(COLUMNS), "trailing": len(COLUMNS) + 1}.get(lines, 0)  # as Excel pads
    writer.writerows([*map(shown, line), *[None] * (width - len(line))] for line in grid.lines)
    path.write_bytes(text.getvalue().encode(habits.get("encoding", "utf-8")))
    return path


def _workbook(path, grids, habits):
    book, margin = Workbook(), 2 if "margin" in habits else 1
    if "cover" in habits:
        book.active.title = "About"
        for line in (["Sales report"], [], ["Prepared by", "Finance"], ["Currency", "EUR"]):
            book.active.append(line)
    else:
        book.remove(book.active)
    for name, grid in grids.items():
        sheet = book.create_sheet(name)
        for row, line in enumerate(grid.lines, margin):
            for column, cell in enumerate(line, margin):
                sheet.cell(row, column, cell)
        for top, bottom, left, right in ([at + margin for at in each] for each in grid.merges):
            sheet.merge_cells(start_row=top, end_row=bottom, start_column=left, end_column=right)
    book.save(path)
    return path
