"""Codes, words among numbers, clocks with offsets, and the names of sheets, in questions."""

import pandas as pd
import pytest

from builtin.asked import Files, Stopped, figures

ROWS = 40


@pytest.fixture(scope="module")
def ask(tmp_path_factory):
    folder, every = tmp_path_factory.mktemp("written"), range(ROWS)
    table = pd.DataFrame(
        {
            "version": ["2.1", "2.10", "2.2", "2.9"] * 10,
            "size": ["1.10", "9.50", "10.50", "1.20"] * 10,
            "score": ["TIE", "TIE", "<5", None, *range(10, 46)],
            "grade": ["TIE"] * 4 + [1, 2, 3] * 12,
            "users": [n + 1 for n in every],
            "team": ["Red", "Blue"] * 20,
            "sold_at": [f"2024-03-{n % 20 + 1:02}T12:00:00+02:00" for n in every],
            "shipped_at": [f"2024-03-{n % 20 + 2:02}T10:00:00+09:00" for n in every],
        }
    )
    # By the clock the second is later, and in another year. By the instant the first is.
    table.loc[[0, 2], "sold_at"] = ["2024-12-31T23:00:00-08:00", "2025-01-01T08:00:00+09:00"]
    table.to_csv(folder / "games.csv", index=False)
    return Files(folder, [folder / "games.csv"], "").answer


@pytest.mark.parametrize(
    ("problem", "wanted"),
    [
        ("Total users for version 2.10", "version is 2.10, the total of users is 200."),
        ("Total users where version = 2.1", "is 190."),
        ("Total users for versions 2.1 and 2.10", "is 390."),
        ("Total users where version is not 2.10", "is 620."),
        ("Total users for 2.10", "is 200."),
        ("Total users by size", "1.10 (190), 1.20 (220), 9.50 (200) and 10.50 (210)."),
        ("How many rows where score is TIE?", "There are 2 rows"),
        ('How many rows where score is "<5"?', "There is 1 row"),
        ("How many rows where score is missing?", "There is 1 row"),
        ("Mean score", "27.5; 4 of the 40 rows have no usable score and are left out (2 say TIE"),
        ("How many different grade?", "is 4."),
        ("Total users in 2025", "is 3."),
        ("Latest sold_at", "is 2024-12-31 23:00:00."),
        ("Latest sold_at by team", "Red (2024-12-31 23:00:00)"),
        ("The latest row by sold_at", "row 0 (2024-12-31 23:00:00)"),
        ("Mean days from sold_at to shipped_at for Blue", "is 0.625."),
        ("Total users in games.csv", "is 820."),
        ("Explore", "40 rows and 8 columns"),
    ],
)
def test_a_question(ask, problem, wanted):
    assert wanted in ask(problem).answer


def test_a_word_among_numbers_is_a_group_like_them(ask):
    outcome = ask("Total users by grade")
    assert figures(outcome) == {"TIE": 10, "1": 258, "2": 270, "3": 282}
    assert list(outcome.table("answer")) == ["grade", "users"]
    assert ask("Is the difference in users between the grade groups significant?").rows_used == ROWS


def test_a_listing_shows_the_words(ask):
    assert ask("List the rows where score is TIE").table("answer")["score (as written)"].size == 2


def test_only_notes_that_bear_on_the_figure_are_in_the_summary(ask):
    assert "Column 'score'" in ask("Mean score").prose[-1]
    assert "Column 'score'" not in ask("Total users by team").prose[-1]


def sales(*amounts, **others):
    return pd.DataFrame({"region": ["East", "West", "East"], "sales": amounts, **others})


def workbook(folder, problem, **sheets):
    with pd.ExcelWriter(folder / "book.xlsx") as book:
        for name, sheet in sheets.items():
            sheet.to_excel(book, sheet_name=name, index=False)
    return Files(folder, [folder / "book.xlsx"], problem).answer().answer


@pytest.mark.parametrize(
    ("problem", "wanted"),
    [
        ("Total sales by sheet", "H2 (70) and H1 (7)."),
        ("Total sales per tab", "H2 (70) and H1 (7)."),
        ("Total sales on the H2 sheet", "is 70."),
        ("Total sales across both sheets", "is 77."),
        ("Total sales in the workbook", "is 77."),
    ],
)
def test_stacked_sheets(tmp_path, problem, wanted):
    assert wanted in workbook(tmp_path, problem, H1=sales(1, 2, 4), H2=sales(10, 20, 40))


def test_stacked_files_are_named_with_or_without_their_ending(tmp_path):
    paths = [tmp_path / "spring.csv", tmp_path / "autumn.csv"]
    sales(1, 2, 4).to_csv(paths[0], index=False)
    sales(10, 20, 40).to_csv(paths[1], index=False)
    ask = Files(tmp_path, paths, "").answer
    assert figures(ask("Total sales by file")) == {"spring.csv": 7, "autumn.csv": 70}
    assert ask("Total sales in the autumn file").answer.endswith("is 70.")
    assert ask("Total sales in spring.csv").answer.endswith("is 7.")
    assert ask("Total sales in both files").answer.endswith("is 77.")


def test_a_problem_may_name_its_sheet_but_not_one_that_is_not_there(tmp_path):
    sheets = {"Orders": sales(1, 2, 4, units=3), "Returns 2024": sales(10, 20, 40, reason="late")}
    assert workbook(tmp_path, "Total sales in the Returns 2024 sheet", **sheets).endswith("is 70.")
    assert workbook(tmp_path, 'Using sheet "Orders", total sales', **sheets).endswith("is 7.")
    for problem in ("Total sales in sheet Budget", "Total sales across all sheets"):
        with pytest.raises(Stopped, match="could not read"):
            workbook(tmp_path, problem, **sheets)


@pytest.mark.parametrize(
    ("name", "step", "first"),
    [("month", "ME", "2022-01"), ("date", "MS", "2022-01"), ("date", "QS", "2022Q1")],
)
def test_dates_that_stand_for_periods_are_not_filled_with_days(tmp_path, name, step, first):
    dates = pd.date_range("2022-01-01", periods=8, freq=step)
    pd.DataFrame({name: dates, "sales": 5}).to_csv(tmp_path / "t.csv", index=False)
    found = figures(Files(tmp_path, [tmp_path / "t.csv"], f"Total sales by {name}").answer())
    assert (len(found), next(iter(found))) == (8, first)
