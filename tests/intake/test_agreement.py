"""A column stacks, whichever of the table's files has the offsets, words or codes."""

from pathlib import Path

import pandas as pd
import pytest

from intake.reading import run, sheet, values
from nbpilot_client.intake import profile_files


def stacked(folder: Path, *parts: list[str]) -> pd.DataFrame:
    paths = [folder / f"{number}.csv" for number in range(len(parts))]
    for path, cells in zip(paths, parts, strict=True):
        path.write_text(sheet(k=[f"row {n}" for n in range(len(cells))], v=cells))
    tables = [run(profile) for profile in profile_files(Path(), list(map(str, paths)))]
    assert len({tuple(table.columns) for table in tables}) == 1
    return pd.concat(tables, ignore_index=True)


def test_winter_in_one_file_and_summer_in_the_next(tmp_path: Path) -> None:
    cells = ["2024-01-01T00:00+01:00", "2024-07-01T00:00+02:00"]
    table = stacked(tmp_path, cells[:1], cells[1:])
    assert list(table["v"]) == [pd.Timestamp(cell[:10]) for cell in cells]
    assert list(table["v (UTC)"]) == [pd.Timestamp(cell) for cell in cells]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (["1.5", "7", "4"], ["2.5", "TIE", "9", "1"]),
        (["1.5", "TIE", "4", "9", "30"], ["2.5", "7"]),
        (["1.5", "7", "4"], ["n.d.", "n.d."]),
        (["2.1", "2.9"], ["2.10", "2.11"]),
    ],
)
def test_what_one_file_keeps_as_text_all_do(
    tmp_path: Path, first: list[str], second: list[str]
) -> None:
    table = stacked(tmp_path, first, second)
    assert values(table["v (as written)"]) == first + second
    assert table["v"].dtype == "float64"


def test_codes_in_one_file_are_codes_in_all(tmp_path: Path) -> None:
    first, second = ["250.0", "401.1", "401.9"], ["038.9", "250.00"]
    assert values(stacked(tmp_path, first, second)["v"]) == first + second
