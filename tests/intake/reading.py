"""Shared by the intake tests."""

import json
from collections.abc import Callable
from pathlib import Path

import pandas as pd

from nbpilot_client.intake import profile_file
from nbpilot_protocols.profile import FileProfile

Save = Callable[..., Path]


def run(profile: FileProfile) -> pd.DataFrame:
    """The table as a notebook would get it, checked against the profile."""
    names = {"pd": pd}
    exec(profile.load_code, names)
    table = names[profile.variable]
    assert isinstance(table, pd.DataFrame)
    assert table.index.equals(pd.RangeIndex(profile.rows))
    assert [(c.name, c.dtype, c.missing) for c in profile.columns] == [
        (name, str(column.dtype), column.isna().sum()) for name, column in table.items()
    ]
    return table


def read(file: Path) -> tuple[pd.DataFrame, FileProfile]:
    stored = json.dumps(profile_file(file).wire(), allow_nan=False)
    profile = FileProfile.model_validate_json(stored)
    return run(profile), profile


def values(column: pd.Series) -> list[object]:
    return [None if pd.isna(value) else value for value in column]


def warns(warnings: list[str], *words: str) -> bool:
    return any(all(word in warning for word in words) for warning in warnings)
