"""What pandas does not tell of a workbook: which sheets are hidden, and which cells are merged."""

import re
import zipfile
from pathlib import Path
from typing import NamedTuple

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from nbpilot_client.intake.files.source import Source
from nbpilot_client.intake.raw import DAY_ZERO

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


class Merge(NamedTuple):
    """Rows and columns count from 0, and both ends are inside."""

    top: int
    left: int
    bottom: int
    right: int


def _opened(source: Source) -> CalamineWorkbook:
    with Path(source.path).open("rb") as file:  # By its path, calamine would trust the name.
        return CalamineWorkbook.from_filelike(file)


def sheets_of(source: Source) -> dict[str, bool]:
    """Whether each is hidden."""
    return {
        sheet.name: sheet.visible != SheetVisibleEnum.Visible
        for sheet in _opened(source).sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet
    }


def day_zero(source: Source) -> str:
    """From when its day numbers count."""
    if source.format == "xlsx":
        with zipfile.ZipFile(source.path) as archive:
            if re.search(rb'date1904="(1|true)"', archive.read("xl/workbook.xml")):
                return "1904-01-01"
    return DAY_ZERO


def merges_of(source: Source, sheets: list[str]) -> dict[str, list[Merge]]:
    if source.format == "ods":
        found = _in_ods(source.path)
        return {name: found.get(name, []) for name in sheets}
    book = _opened(source)
    ranges = {name: book.get_sheet_by_name(name).merged_cell_ranges or [] for name in sheets}
    return {name: [Merge(*start, *end) for start, end in ranges[name]] for name in sheets}


def _in_ods(path: str) -> dict[str, list[Merge]]:
    """calamine gives none for this format."""
    from lxml import etree

    found: dict[str, list[Merge]] = {}
    with zipfile.ZipFile(path) as archive, archive.open("content.xml") as content:
        merges, top = list[Merge](), 0
        tags = [f"{_TABLE}table", f"{_TABLE}table-row"]
        for _, element in etree.iterparse(content, tag=tags, resolve_entities=False):
            if element.tag == tags[0]:
                found[element.get(f"{_TABLE}name", "")], merges, top = merges, [], 0
                continue
            left = 0
            for cell in element:
                rows, columns, repeats = (
                    int(cell.get(f"{_TABLE}number-{what}", 1))
                    for what in ("rows-spanned", "columns-spanned", "columns-repeated")
                )
                if rows * columns > 1:
                    merges.append(Merge(top, left, top + rows - 1, left + columns - 1))
                left += repeats
            top += int(element.get(f"{_TABLE}number-rows-repeated", 1))
            element.clear()
    return found
