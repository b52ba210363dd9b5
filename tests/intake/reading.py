"""Shared by the intake tests."""

import csv
import io
import json
from collections.abc import Callable, Iterable
from pathlib import Path

import pandas as pd

from nbpilot_client.intake import profile_file
from nbpilot_client.intake.dtypes import dtype_name
from nbpilot_protocols.profile import FileProfile, ReadAs

Save = Callable[..., Path]


def run(profile: FileProfile) -> pd.DataFrame:
    """The table as a notebook would get it, checked against the profile."""
    names = {"pd": pd}
    exec(profile.load_code, names)
    table = names[profile.variable]
    assert isinstance(table, pd.DataFrame)
    assert table.index.equals(pd.RangeIndex(profile.rows))
    own = table.drop(columns=[name for column in profile.columns for name in column.companions])
    assert [(c.name, c.dtype, c.missing) for c in profile.columns] == [
        (name, dtype_name(column), column.isna().sum()) for name, column in own.items()
    ]
    return table


def read(file: Path, **choices: object) -> tuple[pd.DataFrame, FileProfile]:
    stored = json.dumps(profile_file(file, ReadAs.model_validate(choices)).wire(), allow_nan=False)
    profile = FileProfile.model_validate_json(stored)
    return run(profile), profile


def values(column: pd.Series) -> list[object]:
    return [None if pd.isna(value) else value for value in column]


def warns(warnings: list[str], *words: str) -> bool:
    return any(all(word in warning for word in words) for warning in warnings)


def sheet(sep: str = ",", **columns: Iterable[object]) -> str:
    writer = csv.writer(text := io.StringIO(), delimiter=sep)
    writer.writerows([columns, *zip(*columns.values(), strict=True)])
    return text.getvalue()


def one_column(
    save: Save, cells: list[str], name: str = "v", **choices: object
) -> tuple[pd.DataFrame, FileProfile]:
    """It is the last of the profile's."""
    return read(save(sheet(k=["x"] * len(cells), **{name: cells})), **choices)


def column_of(
    save: Save, cells: list[str], name: str = "v", **choices: object
) -> tuple[list[object], list[str]]:
    table, profile = one_column(save, cells, name, **choices)
    return values(table[name]), profile.warnings
