"""What cells are read as, and what the profile says of them."""

from collections.abc import Iterable
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from intake.reading import Save, column_of, read, sheet, values, warns


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["$1,200.50", "($30.00)", "-$4", "n/a"], [1200.5, -30, -4, None]),
        (["1.200,50 €", "3,00 €", "-"], [1200.5, 3, None]),
        (["5%", "12.5 %"], [5, 12.5]),
        (["1 234,5", "1\xa0000"], [1234.5, 1000]),
        (["1'234.5", "7"], [1234.5, 7]),
        (["12,34,567", "1,000"], [1234567, 1000]),
        (["−4", "5-", "１２"], [-4, -5, 12]),
        (["70 kg", "81.5kg"], [70, 81.5]),
        (["1e3", "+2", ".5"], [1000, 2, 0.5]),
        (["1", "?", "#DIV/0!", "None"], [1, None, None, None]),
        (["true", "FALSE", ""], [True, False, None]),
        (["None", "Brick", "", "NA"], ["None", "Brick", None, None]),
        (["NA", "US", "", "DE"], ["NA", "US", None, "DE"]),
        ([" a", "a ", "  "], ["a", "a", None]),
    ],
)
def test_values(save: Save, cells: list[str], expected: list[object]) -> None:
    assert column_of(save, cells)[0] == expected


@pytest.mark.parametrize(
    "cells",
    [
        ["007", "120"],
        ["+4915112345678", "+14155550100"],
        ["123456789012345678901234", "123456789012345678901235"],
        ["0", "1", "2", "3+", "1"],
        ["1.2.10", "1.3.11"],
        ["10.0.0.1", "192.168.1.20"],
        ["2010-11", "2011-12", "2012-13", "2009-10"],
        ["$5", "€6"],
        ["+", "-"],
        ["Yes", "No"],
        ["May", "June"],
    ],
)
def test_what_only_resembles_a_number_or_date_stays_text(save: Save, cells: list[str]) -> None:
    assert column_of(save, cells)[0] == cells


@pytest.mark.parametrize(
    "formats",
    [
        *([one] for one in ["%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%Y/%m/%d", "%d-%b-%Y", "%Y%m%d"]),
        *([one] for one in ["%B %d, %Y", "%a, %d %b %Y", "%Y年%m月%d日", "%m/%d/%Y %I:%M %p"]),
        ["%Y-%m-%d", "%d/%m/%Y", "%d %b %Y"],
    ],
)
def test_date_spellings(save: Save, formats: list[str]) -> None:
    days = pd.to_datetime(["2024-02-01", "2024-02-13", "2023-05-31"])
    cells = [day.strftime(formats[at % len(formats)]) for at, day in enumerate(days)]
    assert column_of(save, cells, "order date") == (list(days), [])


def test_counted_dates_need_a_name_that_vouches_for_them(save: Save) -> None:
    assert column_of(save, ["45306"], "date")[0] == [pd.Timestamp("2024-01-15")]
    assert column_of(save, ["45352.4166666667"], "date")[0] == [pd.Timestamp("2024-03-01 10:00")]
    assert column_of(save, ["1705276800"], "created_at")[0] == [pd.Timestamp("2024-01-15")]
    assert column_of(save, ["45306"], "sales_to_date")[0] == [45306]


@pytest.mark.parametrize(
    ("cells", "expected", "mention"),
    [
        (["1,234", "5"], [1234, 5], "ambiguous"),
        (["01/02/2024"], [pd.Timestamp("2024-01-02")], "ambiguous"),
        (["1.5", "about 2", "3", "4"], [1.5, None, 3, 4], "about 2"),
        (["1,000.5", "1,2,3", "3", "4"], [1000.5, None, 3, 4], "1,2,3"),
        (["1.5", "2", "7", "٣"], [1.5, 2, 7, None], "٣"),
        (["1", "inf"], [1, None], "Infinite"),
        (["1", "2", "-999"], [1, 2, -999], "-999"),
        (["Rome", "ROME"], ["Rome", "ROME"], "alike"),
    ],
)
def test_a_doubt_names_its_column(
    save: Save, cells: list[str], expected: list[object], mention: str
) -> None:
    found, warnings = column_of(save, cells)
    assert found == expected
    assert warns(warnings, "'v'", mention)


def test_other_columns_settle_an_ambiguity(save: Save) -> None:
    text = sheet(a=["1.234"], b=["2,5"], c=["01/02/2024"], d=["13/02/2024"])
    table, profile = read(save(text))
    assert (table["a"][0], table["c"][0].month, profile.warnings) == (1234, 2, [])


def test_a_marker_may_be_a_gap_in_one_column_and_a_value_in_another(save: Save) -> None:
    table, _ = read(save(sheet(veneer=["None", "Brick"], area=["None", "5"])))
    assert (values(table["veneer"]), values(table["area"])) == (["None", "Brick"], [None, 5])


@pytest.mark.parametrize(
    ("usual", "late", "first", "last"),
    [
        ("10001", "02134", "10001", "02134"),
        ("5", "1,200.5", 5, 1200.5),
        ("5.5", "oops", 5.5, None),
        ("US", "NA", "US", "NA"),
        ("01/02/2024", "13/02/2024", pd.Timestamp("2024-02-01"), pd.Timestamp("2024-02-13")),
        ("Bern", "Zürich", "Bern", "Zürich"),
    ],
)
def test_a_late_row_counts(save: Save, usual: str, late: str, first: object, last: object) -> None:
    text = sheet(k=["x" * 200] * 3001, v=[usual] * 3000 + [late])
    found = values(read(save(text.encode("cp1252")))[0]["v"])
    assert (found[0], found[-1]) == (first, last)


def test_kinds(save: Save) -> None:
    random, rows = np.random.default_rng(0), 300
    columns: dict[str, tuple[str, Iterable[object]]] = {
        "Order": ("identifier", range(1, rows + 1)),
        "PID": ("identifier", random.choice(10**9, rows, replace=False)),
        "account_no": ("identifier", 10**7 + random.choice(10**6, rows, replace=False)),
        "token": ("identifier", [f"{n:x}-{n}" for n in random.permutation(rows)]),
        "store_id": ("category", random.integers(1, 9, rows)),
        "colour": ("category", random.choice(["red", "blue"], rows)),
        "year": ("number", range(1700, 1700 + rows)),
        "paid": ("number", random.choice(10**6, rows, replace=False)),
        "population": ("number", np.sort(random.choice(10**7, rows, replace=False))),
        "price_index": ("number", random.random(rows)),
        "outcome": ("number", range(5, 5 + 3 * rows, 3)),
        "review": ("text", [f"it was fine on visit {n}" for n in range(rows)]),
    }
    _, profile = read(save(sheet(",", **{name: cells for name, (_, cells) in columns.items()})))
    assert {c.name: c.kind for c in profile.columns} == {n: k for n, (k, _) in columns.items()}
    assert all(c.sum is not None for c in profile.columns if c.dtype != "str")


def test_extreme_values_are_safe_as_json(save: Save) -> None:
    text = sheet(big=[2**62] * 4, huge=[1e308] * 4, long=["x" * 200_000] * 4, none=[""] * 4)
    big, huge, long, none = read(save(text))[1].columns
    assert isinstance(big.sum, float) and big.sum == pytest.approx(2**64)
    assert (huge.sum, len(long.examples[0]), none.missing) == (None, 200, 4)


def test_columns_with_one_treatment_share_a_loop(save: Save) -> None:
    table, profile = read(save(sheet(",", **{f"c{n}": ["$1", "$2"] for n in range(40)})))
    assert table.to_numpy().sum() == 120
    assert profile.load_code.count("to_numeric") == 1


def test_typed_columns_become_plain_ones(tmp_path: Path) -> None:
    columns = {
        "wait": pd.to_timedelta([1], unit="h"),
        "price": [Decimal("1.5")],
        "hash": np.array([2**64 - 1], "uint64"),
        "created_at": [1705276800000],
        "user": [{"age": 30}],
    }
    pd.DataFrame(columns).to_parquet(tmp_path / "a.parquet")
    row = read(tmp_path / "a.parquet")[0].iloc[0].tolist()
    assert row == [3600, 1.5, str(2**64 - 1), pd.Timestamp("2024-01-15"), 30]
