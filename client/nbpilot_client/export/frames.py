"""A table of `results/` as a DataFrame, with the codes, dates and text that it had."""

from pathlib import Path

import pandas as pd

from nbpilot_client.errors import InputError
from nbpilot_client.export.folder import is_own_file, output_path
from nbpilot_protocols.profile import FileProfile

_GUARD = r"^'(?=\s*[=@+-])"  # before what a spreadsheet would take for a formula
_DATE = r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d:\d\d(?:\.\d+)?)?"


def read_table(folder: Path, name: str, files: list[FileProfile]) -> pd.DataFrame:
    if not is_own_file(folder, name):
        raise InputError(f"the run's folder no longer has {name}")
    path = output_path(folder, name)
    texts = {c.name for file in files for c in file.columns if c.dtype == "str"}
    try:
        # Only an empty cell is a gap: `NA` may be Namibia.
        written = pd.read_csv(
            path, dtype=str, keep_default_na=False, na_values=[""], skip_blank_lines=False
        )
    except pd.errors.EmptyDataError:
        return pd.DataFrame()
    except ValueError as error:
        raise InputError(f"{path} is no CSV table: {error}") from None
    table = pd.DataFrame({c: _typed(cells, c in texts) for c, cells in written.items()})
    table.columns = table.columns.str.replace(_GUARD, "", regex=True)
    return table


def _typed(cells: "pd.Series[str]", is_text: bool) -> pd.Series:
    filled = cells.dropna()
    if len(filled) and not is_text:
        if filled.isin(["True", "False"]).all():
            return cells.map({"True": True, "False": False})
        if filled.str.fullmatch(_DATE).all():
            dates = pd.to_datetime(cells, format="ISO8601", errors="coerce")
            return dates if dates.count() == len(filled) else cells
        if filled.str.fullmatch(r"-?(?:0|[1-9]\d{0,17})").all():
            # Through floats, a long identifier would lose its last digits.
            return cells.astype("int64" if len(filled) == len(cells) else "Int64")
        if filled.str.fullmatch(r"-?(?:inf|(?:0|[1-9]\d{0,16})(?:\.\d+)?(?:e[-+]?\d+)?)").all():
            return cells.astype(float)
    if filled.empty and not is_text:
        return cells.astype(float)
    return cells.str.replace(_GUARD, "", regex=True)
