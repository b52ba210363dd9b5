"""`results.xlsx`: a sheet of contents, and then one for each result table, whole."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from itertools import count, zip_longest
from pathlib import Path

from xlsxwriter import Workbook
from xlsxwriter.worksheet import Worksheet

from nbpilot_client.errors import InputError
from nbpilot_client.export.folder import is_own_file
from nbpilot_client.export.grids import saved_rows, unguarded
from nbpilot_client.export.report.compose import report_of, tidier_of
from nbpilot_client.export.report.model import STATUS_LABELS, Report, Table, texts_in
from nbpilot_client.export.report.values import Formatted, Value, reader_of
from nbpilot_client.store.ledger import Ledger

MAX_CELLS = 2_000_000
MAX_ROWS, MAX_COLUMNS, MAX_TEXT, MAX_NAME = 2**20, 2**14, 2**15 - 1, 31  # Excel's
_CONTENTS = "Contents"


@dataclass(frozen=True)
class _Sheet:
    title: str
    lines: list[list[str]]
    """The header first."""
    note: str
    figures: Sequence[int] = ()
    """Of a table in the report, which columns it shows as figures."""


def workbook_of(ledger: Ledger, folder: Path) -> bytes:
    """Raises InputError past the limits above."""
    report, tidier, content = report_of(ledger, folder), tidier_of(ledger), io.BytesIO()
    saved, missing = _saved(ledger, folder)
    sheets = [*saved, *_shown(report, saved)]
    names = [*_names([sheet.title for sheet in sheets])]
    with Workbook(content, {"constant_memory": True}) as book:
        book.set_properties({"author": "nbpilot"})
        writer = _Writer(book)
        writer.contents(report, dict(zip(names, sheets, strict=True)), missing)
        for name, sheet in zip(names, sheets, strict=True):
            columns = [*zip_longest(*sheet.lines, fillvalue="")]
            readers = [
                reader_of(heading, texts, tidier, x in sheet.figures)
                for x, (heading, *texts) in enumerate(columns)
            ]
            rows = (
                [read(text) for read, text in zip(readers, line, strict=False)]
                for line in sheet.lines[1:]
            )
            writer.table(name, columns, rows)
    return content.getvalue()


def _saved(ledger: Ledger, folder: Path) -> tuple[list[_Sheet], list[str]]:
    """And the paths of those that are gone."""
    sheets, missing, cells = [], [], 0
    for name, path in ledger.findings.tables.items():
        if not is_own_file(folder, path):
            missing.append(path)
            continue
        lines: list[list[str]] = []
        try:
            for line in saved_rows(folder, path):
                lines.append(line)
                cells += len(line)
                if cells > MAX_CELLS or len(lines) > MAX_ROWS or len(line) > MAX_COLUMNS:
                    raise InputError(
                        f"{path} does not fit: a workbook takes {MAX_CELLS:,} cells in all, and a "
                        f"sheet {MAX_ROWS:,} rows of {MAX_COLUMNS:,} columns. Use the CSV files."
                    )
        except csv.Error as error:
            raise InputError(f"{path} cannot be read: {error}") from None
        is_cut = any(len(text) > MAX_TEXT for line in lines for text in line)
        note = f"Text is cut at {MAX_TEXT:,} characters; {path} has all of it." * is_cut
        sheets.append(_Sheet(name, lines, note or f"All of {path}."))
    return sheets, missing


def _shown(report: Report, saved: list[_Sheet]) -> Iterator[_Sheet]:
    """The report's tables, but for those that are a part of a saved one."""
    headers = [{*sheet.lines[0], ""} for sheet in saved if sheet.lines]
    for title, figure in report.figures():
        for table in (each for each in figure.shown if isinstance(each, Table)):
            if (grid := table.source) and not any({*grid.header} <= each for each in headers):
                part = " Only a part of it was printed." * grid.is_cut
                note = f"{figure.caption or ''} With the digits that the notebook has.{part}"
                figures = [x for x, is_number in enumerate(table.is_number) if is_number]
                yield _Sheet(title, [grid.header, *grid.rows], note.strip(), figures)


def _names(titles: list[str]) -> Iterator[str]:
    taken = {_CONTENTS.casefold(), "history"}  # Excel keeps that one for itself
    for title in titles:
        legal = " ".join(re.sub(r"[][:*?/\\'\x00-\x1f]|[^\x00-\ud7ff]", " ", title).split())
        endings = (f" ({number})" * (number > 1) for number in count(1))
        options = ((legal or "Table")[: MAX_NAME - len(end)].rstrip() + end for end in endings)
        name = next(name for name in options if name.casefold() not in taken)
        taken.add(name.casefold())
        yield name


class _Writer:
    def __init__(self, book: Workbook) -> None:
        self._book = book
        self._bold = book.add_format({"bold": True, "valign": "top"})
        self._wrapped = book.add_format({"text_wrap": True, "valign": "top"})
        self._formats = {
            str: book.add_format({"num_format": "@"}),  # so that editing it does not run it
            date: book.add_format({"num_format": "yyyy-mm-dd"}),
            datetime: book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"}),
        }

    def contents(self, report: Report, sheets: dict[str, _Sheet], missing: list[str]) -> None:
        """A table that is sent on must not lose its question and its warnings."""
        lines = [("Title", report.title), ("Status", STATUS_LABELS[report.status])]
        lines += [("Question", text.spans[-1].text) for text in report.asked]
        lines += [("Warning", str(text)) for text in report.notices]
        for answer in report.answers:
            said = filter(None, [answer.reading, *texts_in(answer.blocks + answer.rest)])
            lines += [(answer.label or "Answer", str(text)) for text in said]
            lines += [("Caution", str(risk)) for risk in answer.risks + answer.more_risks]
        lines += [("Missing", f"The run's folder no longer has {path}.") for path in missing]
        page = self._book.add_worksheet(_CONTENTS)
        page.set_column(0, 0, MAX_NAME + 2)
        page.set_column(1, 1, 100)
        for y, (label, text) in enumerate(lines):
            self._write(page, y, 0, label, self._bold)
            self._write(page, y, 1, text, self._wrapped)
        for y, (name, sheet) in enumerate(sheets.items(), len(lines) + 1):
            page.write_url(y, 0, f"internal:'{name}'!A1", string=name)
            rows = max(len(sheet.lines) - 1, 0)
            self._write(page, y, 1, f"{rows:,} row{'s' * (rows != 1)}. {sheet.note}", self._wrapped)

    def table(self, name: str, columns: list[tuple[str, ...]], rows: Iterator[list[Value]]) -> None:
        page = self._book.add_worksheet(name)
        page.freeze_panes(1, 0)
        for x, column in enumerate(columns):
            page.set_column(x, x, min(max(map(len, column[:200])), 40) + 3)
            self._write(page, 0, x, unguarded(column[0]), self._bold)
        for y, row in enumerate(rows, 1):
            for x, value in enumerate(row):
                if value is not None:
                    self._write(page, y, x, value, self._formats.get(type(value)))

    def _write(self, page: Worksheet, y: int, x: int, value: Value, style: object) -> None:
        if isinstance(value, Formatted):
            style, value = self._book.add_format({"num_format": value.format}), value.number
        if not isinstance(value, str):
            page.write(y, x, value, style)
            return
        text = value[:MAX_TEXT].encode(errors="replace").decode()
        if text.startswith("<r>"):  # XlsxWriter would take it for its own markup
            page.write_rich_string(y, x, text[0], text[1], text[2:], style)
        else:
            page.write_string(y, x, text, style)
