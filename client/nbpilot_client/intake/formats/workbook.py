"""Excel and OpenDocument workbooks."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from nbpilot_client.intake.code import Reader
from nbpilot_client.intake.errors import IntakeError, Refusal, blaming, counted, listed
from nbpilot_client.intake.files.source import Source, identify
from nbpilot_client.intake.formats.book import Merge, day_zero, merges_of, sheets_of
from nbpilot_client.intake.formats.grid import rows_of
from nbpilot_client.intake.formats.layout import Layout, cut_out, start_of
from nbpilot_client.intake.formats.report.steps import edited
from nbpilot_client.intake.formats.sheets import Sheet, named, pick
from nbpilot_client.intake.formats.stack import stacked
from nbpilot_client.intake.raw import Expected, RawTable
from nbpilot_protocols.profile import ReadAs

HOW_TO_CHOOSE = "To choose, give --sheet."

# openpyxl is the engine that most people have, but above this size it is too slow.
_SMALL_BYTES = 500_000
_TOP_ROWS = 300


def sheet_names(file: Path) -> list[str]:
    """None for what is no readable workbook."""
    try:
        with blaming(file):
            source = identify(file, str(file))
            return list(sheets_of(source)) if source.is_workbook else []
    except IntakeError:
        return []


def read_workbook(source: Source, expected: Expected) -> RawTable:
    is_small = source.format == "xlsx" and Path(source.path).stat().st_size < _SMALL_BYTES
    options: dict[str, Any] = {"engine": "openpyxl" if is_small else "calamine"}
    is_hidden = sheets_of(source)
    chosen = named(list(is_hidden), expected.read_as.sheets)
    grids: dict[str, pd.DataFrame] = Reader("read_excel", options).run(
        source.path, sheet_name=chosen or None, header=None, dtype=str, na_filter=False
    )
    if chosen and (empty := [name for name, grid in grids.items() if grid.empty]):
        raise Refusal(f"--sheet {empty[0]!r} is empty")
    grids = {name: grid for name, grid in grids.items() if not grid.empty}
    if not grids:
        raise Refusal("it is empty")
    merges = merges_of(source, list(grids))
    sheets = [
        _sheet(name, is_hidden[name], grid.fillna(""), merges[name], expected)
        for name, grid in grids.items()
    ]
    used, reasons = (sheets, {}) if chosen else pick(sheets, expected)
    layouts = {sheet.name: _layout(sheet, used[0], len(is_hidden) > 1) for sheet in used}

    if len(used) > 1:
        layout, reader = stacked(layouts, options)
        raw = RawTable(layout.cells, reader, layout.warnings, origin=reader.origin)
    else:
        layout = layouts[used[0].name]
        options = ({"sheet_name": used[0].name} if len(is_hidden) > 1 else {}) | options
        raw = RawTable(
            layout.cells, Reader("read_excel", options | layout.options), layout.warnings
        )
    raw.cells, raw.steps = edited(layout.cells, layout.edits)
    raw.decimal, raw.day_zero = ".", day_zero(source)
    raw.read_with = ReadAs(sheets=list(layouts), header_row=layouts[used[0].name].header_row)
    unused = [name for name in (is_hidden if chosen else grids) if name not in layouts]
    raw.warnings[:0] = _about_sheets(list(layouts), unused, reasons, raw.origin)
    if errors := sum(int(grids[name].isna().to_numpy().sum()) for name in layouts):
        raw.warnings.append(f"{counted(errors, 'cell')} with a formula error became missing.")
    return raw


def _sheet(
    name: str, is_hidden: bool, grid: pd.DataFrame, merges: list[Merge], expected: Expected
) -> Sheet:
    rows = rows_of(grid.head(_TOP_ROWS + (expected.read_as.header_row or 0)))
    sheet = Sheet(name, is_hidden, grid, Refusal(), [])
    try:
        start = start_of(rows, merges, expected)
        if start.has_names and len(grid) > start.row + 1:
            sheet = replace(sheet, names=list(filter(None, start.names or rows[start.row])))
        layout = cut_out(grid.iloc[start.row :], rows[: start.row], start, expected, merges=merges)
    except Refusal as refusal:
        return replace(sheet, layout=refusal)
    skipped = layout.options.get("skiprows")
    if isinstance(skipped, list) and layout.options.pop("nrows", None):
        skipped += range(layout.numbers[-1] + 1, len(grid))  # `nrows` would count skipped rows.
    return replace(sheet, layout=layout, names=list(layout.cells.columns))


def _layout(sheet: Sheet, first: Sheet, has_others: bool) -> Layout:
    if isinstance(sheet.layout, Refusal):
        raise Refusal(f"in the sheet {sheet.name!r}, " * has_others + str(sheet.layout))
    if len(sheet.keys & first.keys) <= len(sheet.keys | first.keys) / 2:
        raise Refusal(
            f"the sheets {first.name!r} and {sheet.name!r} have different columns, and cannot be "
            "stacked; give one --sheet"
        )
    return sheet.layout


def _about_sheets(
    used: list[str], unused: list[str], reasons: dict[str, str], origin: str | None
) -> list[str]:
    if not origin and not unused:
        return []
    read = f"Read the sheet {used[0]!r}"
    if origin:
        read = f"Stacked the sheets {listed(used, 20)}, named in the column {origin!r}"
    shown = [repr(name) + (f" ({reasons[name]})" if name in reasons else "") for name in unused]
    more = f" and {len(shown) - 20} more" if shown[20:] else ""
    left_out = f", and left out {', '.join(shown[:20])}{more}" if unused else ""
    return [f"{read}{left_out}. {HOW_TO_CHOOSE}"]
