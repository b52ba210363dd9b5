"""Merged cells, and which sheets are read."""

from pathlib import Path

import pandas as pd
import pytest

from intake.books import Sheet, save_book
from intake.reading import read, run, values, warns
from nbpilot_client.intake import IntakeError, profile_file, profile_files, sheet_names
from nbpilot_protocols.profile import FileProfile, ReadAs

HEADER = ["region", "product", "sales"]
H1 = [HEADER, ["North", "a", 11], ["South", "b", 23], ["North", "b", 5]]
H2 = [HEADER, ["North", "a", 7], ["South", "a", 40]]
STAFF = [["name", "team", "salary"], *([f"n{n}", "xy"[n % 2], 900 + n * n] for n in range(20))]


@pytest.fixture(params=["xlsx", "xls", "ods"])
def any_book(request: pytest.FixtureRequest, tmp_path: Path) -> Path:
    return tmp_path / f"book.{request.param}"


@pytest.fixture
def book(tmp_path: Path) -> Path:
    return tmp_path / "book.xlsx"


def asked(file: Path, problem: str = "", **choices) -> tuple[pd.DataFrame, FileProfile]:
    [profile] = profile_files(Path(), [str(file)], read_as=ReadAs(**choices), wanted=problem)
    return run(profile), profile


def test_a_merged_label_applies_to_its_rows_and_a_merged_amount_once(any_book: Path) -> None:
    rows = [
        ["year", "item", "region", "freight", "sales"],
        [2023, "a", "North", 12.5, 1],
        [None, "b", None, None, 2],
        [None, "c", None, 4, 4],
        [2024, "d", "South", 30, 8],
        [None, "e", "stale", 30, 17],
    ]
    merges = ["A2:A4", "A5:A6", "C2:C3", "C5:C6", "D2:D3", "D5:D6"]
    table, profile = read(save_book(any_book, Sales=Sheet(rows, merges)))
    assert table["year"].tolist() == [2023, 2023, 2023, 2024, 2024]
    assert values(table["region"]) == ["North", "North", None, "South", "South"]
    assert values(table["freight"]) == [12.5, None, 4, 30, None]
    assert warns(profile.warnings, "'region'", "every row")
    assert warns(profile.warnings, "'freight'", "once")


def test_a_whole_report(any_book: Path) -> None:
    rows = [
        ["Sales report"],
        [],
        ["region", "product", "2024", None],
        [None, None, "units", "sales"],
        ["North", "a", 1, 10],
        [None, "b", 2, 11],
        [None, "Total", 3, 21],
        ["South", "a", 3, 20],
        [None, "b", 5, 24],
        [None, "Total", 8, 44],
        ["Grand Total", None, 11, 65],
        ["Figures are provisional until the audit"],
    ]
    merges = ["A1:D1", "A3:A4", "B3:B4", "C3:D3", "A5:A7", "A8:A10", "A11:B11", "A12:D12"]
    table, profile = read(save_book(any_book, Sales=Sheet(rows, merges)))
    assert table.to_dict("list") == {
        "region": ["North", "North", "South", "South"],
        "product": ["a", "b", "a", "b"],
        "2024 units": [1, 2, 3, 5],
        "2024 sales": [10, 11, 20, 24],
    }
    assert profile.read_with == ReadAs(header_row=3, sheets=["Sales"])


def test_sheets_with_the_same_columns_are_stacked(any_book: Path) -> None:
    first = Sheet([*H1[:2], [None, "c", 2], *H1[2:], ["Total", None, 41]], ["A2:A3"])
    second = [
        ["Second half"],
        [],
        ["Sales", "Region", "product"],
        [7, "North", "a"],
        [4, "West", "b"],
    ]
    table, profile = read(save_book(any_book, H1=first, Staff=STAFF[:3], H2=second))
    assert table.to_dict("list") == {
        "region": ["North", "North", "South", "North", "North", "West"],
        "product": ["a", "c", "b", "b", "a", "b"],
        "sales": [11, 2, 23, 5, 7, 4],
        "sheet": ["H1"] * 4 + ["H2"] * 2,
    }
    assert [column.name for column in profile.columns if column.is_origin] == ["sheet"]
    assert warns(profile.warnings, "Stacked", "left out 'Staff'", "--sheet")
    assert warns(profile.warnings, "'H2'", "Second half")


@pytest.mark.parametrize(
    ("name", "sheet", "reason"),
    [
        ("Summary", [["region", "sales"], ["North", 23], ["South", 63]], ""),
        ("Summary", [HEADER, ["North", "a", 18], ["South", "b", 23]], " (a summary)"),
        ("All", [*H1, *H2[1:]], " (a summary)"),
        ("Spare", H1, " (a copy of 'H1')"),
        ("H0", Sheet([HEADER, ["East", "a", 99]], is_hidden=True), " (hidden)"),
    ],
)
def test_a_sheet_that_would_count_twice_is_left_out(book: Path, name, sheet, reason: str) -> None:
    table, profile = asked(save_book(book, H1=H1, H2=H2, **{name: sheet}), "Total sales by region")
    assert table.groupby("sheet")["sales"].sum().to_dict() == {"H1": 39, "H2": 47}
    assert warns(profile.warnings, f"left out {name!r}{reason}.")


def test_a_month_that_equals_the_others_stays_and_may_have_another_column(book: Path) -> None:
    march = [[*HEADER, "remark"], ["North", "a", 80, "late"], ["West", "a", 6, None]]
    table, profile = read(save_book(book, Jan=H1, Feb=H2, Mar=march))
    assert (table["sales"].sum(), table["remark"].count()) == (172, 1)
    assert warns(profile.warnings, "'Jan' lacks 'remark'")


@pytest.mark.parametrize(
    ("problem", "choices", "sheets"),
    [
        ("", {}, ["Staff"]),
        ("Total sales for the two regions", {}, ["H1", "H2"]),
        ("Mean salary by team", {}, ["Staff"]),
        ("Mean salary by team", {"sheets": ["h2"]}, ["H2"]),
        ("", {"sheets": ["H2", "H1"]}, ["H2", "H1"]),
    ],
)
def test_sheets_are_picked(book: Path, problem: str, choices: dict, sheets: list[str]) -> None:
    _, profile = asked(save_book(book, H1=H1, Staff=STAFF, H2=H2), problem, **choices)
    assert profile.read_with.sheets == sheets
    assert warns(profile.warnings, "left out")
    assert sheet_names(book) == ["H1", "Staff", "H2"]


@pytest.mark.parametrize(
    ("sheets", "choices", "cause"),
    [
        ({"Budget": H1, "Actual": H2}, {}, "'Budget', 'Actual' .* choose with --sheet"),
        ({"A": H1, "B": H2, "Firm": [*H1, *H2[1:]]}, {}, "'Firm' add up .* choose with --sheet"),
        ({"Shops": H1, "Web": [["region", "site", "sales"], *H2[1:]]}, {}, "choose with --sheet"),
        ({"H1": H1, "H2": H2}, {"sheets": ["H3"]}, "no --sheet 'H3'; the sheets are 'H1', 'H2'"),
        ({"H1": H1, "Staff": STAFF}, {"sheets": ["H1", "Staff"]}, "different columns"),
        ({"H1": H1, "New": []}, {"sheets": ["New"]}, "'New' is empty"),
        ({"H1": H1}, {"separator": ";"}, "--separator is for delimited text"),
    ],
)
def test_a_doubt_or_a_wrong_choice_is_named(book: Path, sheets, choices, cause: str) -> None:
    with pytest.raises(IntakeError, match=cause):
        asked(save_book(book, **sheets), "Total sales by region", **choices)


def test_workbooks_with_one_sheet_and_with_two_are_stacked(tmp_path: Path) -> None:
    files = [
        save_book(tmp_path / "2023.xlsx", H1=H1, H2=H2),
        save_book(tmp_path / "2024.xlsx", H1=H1[:3]),
    ]
    table = pd.concat(map(run, profile_files(Path(), list(map(str, files)))))
    assert table.groupby(["file", "sheet"])["sales"].sum().to_dict() == {
        ("2023.xlsx", "H1"): 39,
        ("2023.xlsx", "H2"): 47,
        ("2024.xlsx", "H1"): 34,
    }


def test_the_header_row_of_a_sheet_can_be_chosen(book: Path) -> None:
    save_book(book, Sales=[["a", "b", "c"], *H1])
    assert list(run(profile_file(book, ReadAs(header_row=2)))) == HEADER


def test_many_sheets_are_told_of_together(book: Path) -> None:
    months = {
        f"M{n}": [[f"Month {n}"], HEADER, ["N", "a", n], ["S", "a", 9], ["Total", None, n + 9]]
        for n in range(1, 7)
    }
    table, profile = read(save_book(book, **months))
    assert (table["sales"].sum(), len(profile.warnings)) == (21 + 54, 3)
