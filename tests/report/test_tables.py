import random
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from nbpilot_client.export.grids import grid_of, parsed_tables
from nbpilot_client.export.report import digits
from nbpilot_client.export.report.tables import Tidier, pieces
from report.ledgers import sales


@pytest.fixture(scope="module")
def tidied(tmp_path_factory):
    columns = {column.name: column for column in sales(tmp_path_factory.mktemp("data")).columns}

    def tidied(data, index=None, is_built_in=False):
        [html] = parsed_tables(pd.DataFrame(data, index)._repr_html_()).xpath("//table")
        return Tidier(columns, is_built_in).table(grid_of(html))

    return tidied


def test_gaps_empty_columns_and_an_index_that_only_counts_are_left_out(tidied):
    made = tidied(
        {"shop": ["a", "b"], "all_gaps": [np.nan] * 2, "note": [None, "x"], "up": [-1e-9, np.nan]}
        | {"day": pd.to_datetime(["2024-03-01", None]), "ok": [True, False]},
        index=[17, 4],
    )
    assert made.header == ["shop", "note", "up", "day", "ok"]
    assert made.rows == [["a", "", "-1.0e-9", "2024-03-01", "yes"], ["b", "x", "", "", "no"]]


def test_an_index_that_says_something_stays(tidied):
    assert tidied({"n": [5, 6]}, [2023, 2024]).rows == [["2023", "5"], ["2024", "6"]]
    assert tidied({0: [5, 6], 1: [7, 8]}).rows == [["0", "5", "7"], ["1", "6", "8"]]


@pytest.mark.parametrize(
    ("name", "values", "shown"),
    [
        ("built", [1872.0, 2010.0], ["1872", "2010"]),
        ("first seen", [1999, 2024], ["1999", "2024"]),
        ("branch", [10234, 20111], ["10234", "20111"]),
        ("best branch", [10234, 20111], ["10234", "20111"]),
        ("customerId", [526301100.0, np.nan], ["526301100", ""]),
        ("zip", [98103, 10001], ["98103", "10001"]),
        ("store", ["1500", "2210"], ["1500", "2210"]),
        ("group", ["007", "1500"], ["007", "1500"]),
        ("version", ["1.10", "1.1"], ["1.10", "1.1"]),
        ("group", ["1.10", "1.1"], ["1.10", "1.1"]),
        ("rows", [12345, 7], ["12,345", "7"]),
        ("number of accounts", [12345, 7], ["12,345", "7"]),
        ("mean revenue", [-1200.512345, 9000.25], ["-$1,201", "$9,000"]),
        ("median margin", [12.34567, 9.5], ["12.3%", "9.5%"]),
        ("revenue", [4, 8], ["4", "8"]),
        ("revenue share", [0.02886, 0.5], ["0.029", "0.500"]),
        ("p", [0.0000003, 0.0496], ["< 0.001", "0.0496"]),
    ],
)
def test_a_column_is_shown_as_what_it_is(tidied, name, values, shown):
    assert [row[-1] for row in tidied({"n": [1, 2], name: values}, ["a", "b"]).rows] == shown


def test_a_columns_own_name_has_its_unit_only_over_its_own_quantities(tidied):
    def shown(values, index):
        return [row[1] for row in tidied({"revenue": values}, index, is_built_in=True).rows]

    assert shown([1200.5, 80.25], ["a", "b"]) == ["$1,200.50", "$80.25"]
    assert shown([120, 800], ["count", "mean"]) == ["120", "800"]
    assert shown([0.31, 0.12], ["a", "b"]) == ["0.31", "0.12"]


def test_a_row_for_a_column_of_years_has_no_separators(tidied):
    made = tidied({"mean": [1971.36, 3426.9], "max": [2010.0, 9000.25]}, ["built", "revenue"])
    assert made.rows == [["built", "1971.36", "2010"], ["revenue", "3,426.90", "9,000.25"]]


@pytest.mark.parametrize(
    ("printed", "shown"),
    [
        ("-0.000 0.512", "0.000 0.512"),
        ("21034.5678 0.931234 0.02886", "21,035 0.931 0.0289"),
        ("19.25 20.5 20.14", "19.25 20.50 20.14"),
        ("0.99996 0.51234", "0.99996 0.51234"),
        ("42.05403 42.05301 42.05266", "42.054 42.053 42.053"),
        ("1235 5.123 7.1", "1,235 5.12 7.1"),
    ],
)
def test_digits(printed, shown):
    assert digits.tidied(printed.split()) == shown.split()


def test_a_score_that_is_all_but_nothing_does_not_set_the_others_digits():
    assert digits.tidied(["0.91812", "0.68934", "-1.66e-05"]) == ["0.918", "0.689", "≈ 0"]


def test_a_tidied_number_is_the_printed_one_to_its_last_digit():
    draw = random.Random(0)
    for _ in range(500):
        scale, form = 10 ** draw.randint(-8, 19), draw.choice([".6f", ".4g", ".2f", ".17g", ".0f"])
        printed = [format(draw.gauss(0, 1) * scale, form) for _ in range(draw.randint(1, 5))]
        printed = [*filter(digits.NUMBER.fullmatch, printed)]
        for before, after in zip(printed, digits.tidied(printed), strict=True):
            if after == "≈ 0":
                assert abs(float(before)) < 0.0005
                continue
            shown = Decimal(after.replace(",", ""))
            assert abs(shown - Decimal(before)) <= Decimal(5).scaleb(shown.as_tuple().exponent - 1)
            assert (shown == 0) == (Decimal(before) == 0), printed


def test_a_long_or_cut_table_says_so_and_a_wide_one_repeats_its_labels(tidied):
    assert tidied({"n": range(40)}).note == "The first 25 of 40 rows."
    cut = tidied({"n": range(400)})
    assert (cut.note, cut.header) == ("Only a part of this table is shown.", ["n"])
    wide = tidied({f"measurement_{n}": [n + 0.5] for n in range(15)}, ["north"])
    parts = [*pieces(wide, 80)]
    assert len(parts) == 3 and {part.rows[0][0] for part in parts} == {"north"}
    assert [cell for part in parts for cell in part.rows[0][1:]] == wide.rows[0][1:]
