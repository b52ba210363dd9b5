"""Works out how to read a data file, and describes the table that results."""

from pathlib import Path

import pandas as pd

from nbpilot_client.intake.describe import describe
from nbpilot_client.intake.errors import IntakeError
from nbpilot_protocols.profile import FileProfile

__all__ = ["IntakeError", "profile_file", "profile_files", "read_like"]


def _read(file: Path) -> pd.DataFrame:
    try:
        return pd.read_csv(file)
    except (OSError, ValueError) as error:
        raise IntakeError(f"{file}: {error}") from error


def _profile(file: Path, path: str, variable: str) -> FileProfile:
    table = _read(file)
    return FileProfile(
        path=path,
        rows=len(table),
        columns=[describe(table[name]) for name in table],
        variable=variable,
        load_code=f"{variable} = pd.read_csv({path!r})",
        role="main" if variable == "df" else "other",
    )


def profile_file(file: Path) -> FileProfile:
    return _profile(file, str(file), "df")


def profile_files(folder: Path, paths: list[str]) -> list[FileProfile]:
    return [_profile(folder / p, p, f"table{i}_df" if i else "df") for i, p in enumerate(paths)]


def read_like(
    file: Path, trained_on: FileProfile, required: list[str]
) -> tuple[pd.DataFrame, list[str]]:
    table = _read(file)
    if absent := [name for name in required if name not in table]:
        raise IntakeError(f"{file}: it lacks the columns {absent}")
    return table, []
