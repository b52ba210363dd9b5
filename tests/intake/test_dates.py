"""Dates mean what the person meant."""

from datetime import date, datetime
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from babel.dates import format_date

from intake.reading import Save, column_of, one_column, read, sheet, values, warns
from nbpilot_client.intake.columns.months import LANGUAGES

THIS_YEAR = date.today().year


def times(*texts: str | None) -> list[object]:
    return [text and pd.Timestamp(text) for text in texts]


def test_one_offset_keeps_a_sale_in_its_year(save: Save) -> None:
    days = [f"2024-{month:02}-{day:02}" for month in range(1, 7) for day in (1, 10, 20, 28)]
    amounts = [100 * int(day[5:7]) for day in days]
    table, profile = read(save(sheet(at=[f"{d}T08:00:00+09:00" for d in days], amount=amounts)))
    assert table.groupby(table["at"].dt.year)["amount"].sum().to_dict() == {2024: 8400}
    assert profile.columns[0].dtype == "datetime64[us, UTC+09:00]"
    assert table["at"][0] == pd.Timestamp("2023-12-31 23:00Z")


def test_summer_offsets_keep_each_month_in_its_year(save: Save) -> None:
    months = pd.date_range("2022-01-01", "2024-12-01", freq="MS", tz="Europe/Berlin")
    amounts = [10 ** (month.year - 2021) for month in months]
    table, _ = read(save(sheet(date=[month.isoformat() for month in months], amount=amounts)))
    totals = table.groupby(table["date"].dt.year)["amount"].sum().to_dict()
    assert totals == {2022: 120, 2023: 1200, 2024: 12_000}
    assert list(table["date (UTC)"]) == list(months)


@pytest.mark.parametrize(
    "cells",
    [
        ["2024-01-13T08:00:00+09:00", "2024-01-12T20:00:00-05:30", "2024-01-13T00:00:00Z"],
        ["2024-01-13 08:00:00+09", "2024-01-12 20:00:00-0530", "2024-01-13"],
        ["13/01/2024 08:00 +0900", "12/01/2024 20:00 -0530", "13/01/2024 00:00 UTC"],
        ["13 Jan 24 8:00 AM GMT+9", "12 Jan 24 8:00 PM GMT-5:30", "13 Jan 24 12:00 AM GMT"],
    ],
)
def test_mixed_offsets_give_both_clock_and_instant(save: Save, cells: list[str]) -> None:
    table, profile = one_column(save, [*cells, ""])
    assert values(table["v"]) == times("2024-01-13 08:00", "2024-01-12 20:00", "2024-01-13", None)
    assert values(table["v (UTC)"]) == times(
        "2024-01-12 23:00Z", "2024-01-13 01:30Z", "2024-01-13 00:00Z", None
    )
    assert profile.columns[-1].instants == "v (UTC)"


@pytest.mark.parametrize(
    ("cells", "zone"),
    [
        (["2024-01-05T23:00:00-05", "2024-01-05"], "-05:00"),
        (["2024-01-05T23:00:00Z", "2024-01-05T00:00:00+00:00"], "Z"),
        (["Fri, 05 Jan 2024 23:00:00 GMT", "Fri, 05 Jan 2024 00:00:00 GMT"], "Z"),
    ],
)
def test_one_offset_in_any_spelling(save: Save, cells: list[str], zone: str) -> None:
    found, _ = column_of(save, cells)
    wanted = times(f"2024-01-05 23:00{zone}", f"2024-01-05 00:00{zone}")
    assert list(map(str, found)) == list(map(str, wanted))


@pytest.mark.parametrize("zone", ["Asia/Tokyo", "UTC+09:00"])
def test_parquet_keeps_its_zone(tmp_path: Path, zone: str) -> None:
    sold = pd.DatetimeIndex(["2024-01-01 08:00"], tz=zone)
    pd.DataFrame({"at": sold}).to_parquet(tmp_path / "a.parquet")
    column = read(tmp_path / "a.parquet")[1].columns[0]
    assert (column.dtype, column.min) == (f"datetime64[us, {zone}]", "2024-01-01T08:00:00+09:00")


@pytest.mark.parametrize(
    ("name", "years"),
    [
        ("birth_date", range(1945, 1996, 2)),
        ("DOB", [THIS_YEAR - 95, 1999, THIS_YEAR]),
        ("born", range(THIS_YEAR - 110, 1961)),
        ("hired", range(THIS_YEAR - 95, 1996)),
        ("date", [1950, 1999, THIS_YEAR + 1]),
        ("date", range(THIS_YEAR - 5, THIS_YEAR + 25)),
        ("maturity", [THIS_YEAR - 3, THIS_YEAR + 30, THIS_YEAR + 48]),
    ],
)
def test_two_digit_years(save: Save, name: str, years: list[int]) -> None:
    table, profile = one_column(save, [f"13/01/{year % 100:02}" for year in years], name)
    assert list(table[name].dt.year) == list(years)
    assert warns(profile.warnings, f"{years[0]} to {years[-1]}", "--date-format")
    assert "now" not in profile.load_code and "today" not in profile.load_code


def test_a_year_written_in_full_is_never_moved(save: Save) -> None:
    found, _ = column_of(save, ["13/01/45", "13/01/2045"], "born")
    assert found == times("1945-01-13", "2045-01-13")


@pytest.mark.parametrize(("name", "every"), [("date", 3), ("shipped", 2), ("shipped", 24)])
def test_date_cells_among_day_numbers(tmp_path: Path, name: str, every: int) -> None:
    days = pd.date_range("2023-01-01", "2023-07-27", freq="9D")
    cells = [
        (day - datetime(1899, 12, 30)).days if at % every else day for at, day in enumerate(days)
    ]
    pd.DataFrame({name: cells, "qty": 1}).to_excel(tmp_path / "a.xlsx", index=False)
    table, profile = read(tmp_path / "a.xlsx")
    assert (list(table[name]), profile.columns[0].kind) == (list(days), "datetime")
    assert warns(profile.warnings, "day numbers")


def test_day_numbers_in_a_workbook_that_counts_from_1904(tmp_path: Path) -> None:
    book = openpyxl.Workbook()
    book.epoch = datetime(1904, 1, 1)
    for row in (["shipped", "qty"], [datetime(2024, 1, 13), 1], [45306 - 1462, 5]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    assert list(read(tmp_path / "a.xlsx")[0]["shipped"]) == times("2024-01-13", "2024-01-15")


def test_json_keeps_its_offsets(save: Save) -> None:
    file = save('[{"date": "2024-01-01T08:00:00+09:00", "sold_at": "2024-01-01T08:00:00-05:00"}]')
    assert [time.hour for time in read(file)[0].iloc[0]] == [8, 8]


def test_day_numbers_in_text_and_with_a_time(save: Save) -> None:
    found, _ = column_of(save, ["13/01/2024", "45306.75", "-"])
    assert found == times("2024-01-13", "2024-01-15 18:00", None)


def test_one_date_among_amounts_is_the_slip(save: Save) -> None:
    found, _ = column_of(save, ["2024-01-13", *(f"{n}500.5" for n in range(20, 70))], "salary")
    assert found[:2] == [None, 20500.5]


@pytest.mark.parametrize("language", LANGUAGES)
def test_month_names_as_each_language_writes_them(save: Save, language: str) -> None:
    days = [date(2024, month, month + 12) for month in range(1, 13)]
    forms = {"long": "long", "full": "full", "short": "d MMM y"}
    columns = {n: [format_date(day, form, language) for day in days] for n, form in forms.items()}
    table, profile = read(save(sheet(**columns)))
    assert {name: list(table[name].dt.date) for name in forms} == dict.fromkeys(forms, days)
    assert "babel" not in profile.load_code


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["01-Mrz-24", "02-Okt-24", "03-Mai-24"], ["2024-03-01", "2024-10-02", "2024-05-03"]),
        (["1er août 2024", "2 FEVRIER 2024"], ["2024-08-01", "2024-02-02"]),
        (["March 3rd, 2024", "Sept. 21st, 2024"], ["2024-03-03", "2024-09-21"]),
        (["Januar 2024", "Mai 2024"], ["2024-01-01", "2024-05-01"]),
        (["3. März 2024 um 14:30 Uhr"], ["2024-03-03 14:30"]),
        (["3 janv. 2024 à 14:30 +01:00"], ["2024-01-03 14:30+01:00"]),
        (["1 listopada 2024", "2 grudnia 2024"], ["2024-11-01", "2024-12-02"]),
        (["1. listopada 2024.", "2. prosinca 2024."], ["2024-10-01", "2024-12-02"]),
    ],
)
def test_month_names_as_people_type_them(save: Save, cells: list[str], expected: list[str]) -> None:
    assert column_of(save, cells)[0] == times(*expected)


def test_a_month_that_two_languages_read_apart_is_a_guess(save: Save) -> None:
    assert warns(column_of(save, ["1 listopada 2024"])[1], "'v'", "ambiguous")


@pytest.mark.parametrize(
    "cells", [["12-SET-24", "13-SET-25"], ["01-SKU-22", "02-SKU-23"], ["12 Main 2020"], ["Q1 2024"]]
)
def test_codes_with_a_word_inside_are_not_dates(save: Save, cells: list[str]) -> None:
    assert column_of(save, cells)[0] == cells


def test_a_word_among_dates_is_kept(save: Save) -> None:
    cells = ["2024-01-13", "pending", "2024-01-15", "2024-01-16", "pending"]
    table, profile = one_column(save, cells)
    assert (values(table["v (as written)"]), table["v"].count()) == (cells, 3)
    assert profile.columns[-1].words == [("pending", 2)]


@pytest.mark.parametrize("cells", [["2024-01-13", "9999-12-31"], ["13.01.2024", "31.12.9999"]])
def test_a_date_that_stands_for_never(save: Save, cells: list[str]) -> None:
    assert column_of(save, cells)[0] == times("2024-01-13", "9999-12-31")
