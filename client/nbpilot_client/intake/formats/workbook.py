"""Excel and OpenDocument workbooks."""

from pathlib import Path
from typing import Any

import pandas as pd

from nbpilot_client.intake.cells import name_key
from nbpilot_client.intake.code import Reader
from nbpilot_client.intake.errors import Refusal, counted, listed
from nbpilot_client.intake.files.source import Source
from nbpilot_client.intake.formats.header import find_start
from nbpilot_client.intake.formats.layout import cut_out, rows_of
from nbpilot_client.intake.raw import Expected, RawTable

# openpyxl is the engine that most people have, but above this size it is too slow.
_SMALL_BYTES = 500_000


def read_workbook(source: Source, expected: Expected) -> RawTable:
    is_small = source.format == "xlsx" and Path(source.path).stat().st_size < _SMALL_BYTES
    options: dict[str, Any] = {"engine": "openpyxl" if is_small else "calamine"}
    sheets: dict[str, pd.DataFrame] = Reader("read_excel", options).run(
        source.path, sheet_name=None, header=None, dtype=str, na_filter=False
    )
    grids = {name: grid.fillna("") for name, grid in sheets.items() if not grid.empty}
    if not grids:
        raise Refusal("it is empty")
    chosen = max(grids, key=lambda name: _merit(grids[name], expected))
    if len(sheets) > 1:
        options = {"sheet_name": chosen} | options

    rows = rows_of(grids[chosen].head(300))
    start = find_start(rows, expected.spellings)
    layout = cut_out(grids[chosen].iloc[start.row :], rows[: start.row], start, expected)
    if others := [name for name in grids if name != chosen]:
        layout.warnings.insert(0, f"Read the sheet {chosen!r} and left out {listed(others, 20)}.")
    if errors := int(sheets[chosen].isna().to_numpy().sum()):
        layout.warnings.append(f"{counted(errors, 'cell')} with a formula error became missing.")
    reader = Reader("read_excel", options | layout.options)
    return RawTable(layout.cells, reader, layout.warnings, decimal=".")


def _merit(grid: pd.DataFrame, expected: Expected) -> tuple[int, bool, int]:
    """The sheet with the expected names, else the fullest table."""
    top = {name_key(cell) for row in rows_of(grid.head(30)) for cell in row}
    known = len(top.intersection(map(name_key, expected.spellings)))
    return known, grid.shape[1] > 1, int(grid.ne("").to_numpy().sum())
