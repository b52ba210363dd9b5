"""Writes workbooks with merged cells and hidden sheets, in each format."""

from dataclasses import dataclass, field
from pathlib import Path

import openpyxl
import xlwt
from odf.opendocument import OpenDocumentSpreadsheet
from odf.table import CoveredTableCell, Table, TableCell, TableRow
from odf.text import P
from openpyxl.worksheet.cell_range import CellRange


@dataclass
class Sheet:
    rows: list[list[object]]
    merges: list[str] = field(default_factory=list)
    """As in "A2:A4". A value under a merged cell stays in the file, as some programs leave it."""
    is_hidden: bool = False


def save_book(file: Path, **sheets: Sheet | list[list[object]]) -> Path:
    full = {name: one if isinstance(one, Sheet) else Sheet(one) for name, one in sheets.items()}
    {".xlsx": _xlsx, ".xls": _xls, ".ods": _ods}[file.suffix](file, full)
    return file


def _xlsx(file: Path, sheets: dict[str, Sheet]) -> None:
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, sheet in sheets.items():
        page = book.create_sheet(name)
        page.sheet_state = "hidden" if sheet.is_hidden else "visible"
        for row in sheet.rows:
            page.append(row)
        for merge in sheet.merges:
            page.merged_cells.add(merge)
    book.save(file)


def _xls(file: Path, sheets: dict[str, Sheet]) -> None:
    book = xlwt.Workbook()
    for name, sheet in sheets.items():
        page = book.add_sheet(name, cell_overwrite_ok=True)
        page.visibility = int(sheet.is_hidden)
        for span in map(CellRange, sheet.merges):
            page.merge(span.min_row - 1, span.max_row - 1, span.min_col - 1, span.max_col - 1)
        for top, row in enumerate(sheet.rows):
            for left, value in enumerate(row):
                page.write(top, left, value)
    book.save(file)


def _ods(file: Path, sheets: dict[str, Sheet]) -> None:
    book = OpenDocumentSpreadsheet()
    for name, sheet in sheets.items():
        spans = {(span.min_row, span.min_col): span for span in map(CellRange, sheet.merges)}
        covered = {place for span in spans.values() for place in span.cells} - set(spans)
        book.spreadsheet.addElement(table := Table(name=name))
        for top, row in enumerate(sheet.rows, 1):
            table.addElement(line := TableRow())
            for left, value in enumerate(row or [None], 1):
                line.addElement(
                    cell := CoveredTableCell() if (top, left) in covered else TableCell()
                )
                if span := spans.get((top, left)):
                    cell.setAttribute("numberrowsspanned", span.size["rows"])
                    cell.setAttribute("numbercolumnsspanned", span.size["columns"])
                if value is not None:
                    cell.setAttribute("valuetype", "string" if isinstance(value, str) else "float")
                    cell.addElement(P(text=value))
                if isinstance(value, int | float):
                    cell.setAttribute("value", value)
    book.save(str(file))
