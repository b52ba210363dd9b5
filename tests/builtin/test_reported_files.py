"""Files like those that gave the users of other readers a wrong figure, from words to figure."""

from pathlib import Path

import pytest

from builtin.asked import ask, figures

CASES = Path(__file__).parent / "cases"
VERSIONS = {"2.1": 135, "2.10": 141, "2.2": 147, "2.20": 153, "2.9": 159}


@pytest.mark.parametrize(
    ("file", "problem", "wanted"),
    [
        ("merged-down.xlsx", "Total sales by region", {"West": 160, "South": 110, "North": 60}),
        ("subtotals.csv", "Total sales by region", {"West": 160, "South": 110, "North": 60}),
        ("codes-like-numbers.csv", "Total users by version", VERSIONS),
    ],
)
def test_a_grouped_total(tmp_path, file, problem, wanted):
    assert figures(ask(tmp_path, [CASES / file], problem)) == wanted


@pytest.mark.parametrize(
    ("file", "problem", "wanted"),
    [
        ("subtotals.csv", "Total sales", "is 330."),
        ("notes-below.xlsx", "How many rows are there?", "There are 10 rows."),
        ("notes-below.xlsx", "What share is open?", "where open is True"),
        ("codes-like-numbers.csv", "Total users for version 2.10", "is 141."),
        ("one-offset.csv", "Total amount in 2024", "is 8,400."),
        ("summer-offsets.csv", "Total amount in 2023", "is 1,110."),
        ("two-digit-years.csv", "Distribution of birth_date", "from 1945-01-13 to 1995-02-23"),
        ("dates-and-day-numbers.xlsx", "Distribution of date", "from 2023-01-01 to 2023-07-27"),
        ("czech-cp1250.csv", "Which name has the lowest total n?", "Jiří Novák"),
        ("bank-export.csv", "Total Betrag", "is 1,245.25."),
    ],
)
def test_a_figure(tmp_path, file, problem, wanted):
    assert wanted in ask(tmp_path, [CASES / file], problem).answer


def test_the_summary_says_what_reading_left_out(tmp_path):
    summary = ask(tmp_path, [CASES / "subtotals.csv"], "Total sales").prose[-1]
    assert "North Total" in summary.partition("How far to trust it")[2]
