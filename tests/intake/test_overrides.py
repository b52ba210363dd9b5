"""The user overrules a column's kind or format, and the choice holds for the next file."""

import re
import shlex

import pandas as pd
import pytest

from intake.reading import Save, column_of, one_column, read, values, warns
from nbpilot_client.intake import IntakeError, read_like


@pytest.mark.parametrize(
    ("kind", "cells", "expected"),
    [
        ("category", ["2.5", "2.50"], ["2.5", "2.50"]),
        ("identifier", ["1", "1"], ["1", "1"]),
        ("text", ["2024-01-13"], ["2024-01-13"]),
        ("number", ["007", "3+", "12"], [7, None, 12]),
        ("number", ["1E2", "10E1"], [100, 100]),
        ("boolean", ["Yes", "n", ""], [True, False, None]),
        ("datetime", ["16450"], [pd.Timestamp("1945-01-13")]),
        ("datetime", ["20240113"], [pd.Timestamp("2024-01-13")]),
    ],
)
def test_a_kind(save: Save, kind: str, cells: list[str], expected: list[object]) -> None:
    table, profile = one_column(save, cells, "My col", kinds={"my_col": kind})
    assert (values(table["My col"]), profile.columns[-1].kind) == (expected, kind)


def test_a_kind_for_a_typed_column(tmp_path) -> None:
    columns = {"shop": [7, None], "row_id": [1, 2], "day": [130124, 140124]}
    pd.DataFrame(columns).to_parquet(file := tmp_path / "a.parquet")
    kinds = {"shop": "category", "row_id": "number"}
    table, profile = read(file, kinds=kinds, date_formats={"day": "%d%m%y"})
    assert [column.kind for column in profile.columns] == ["category", "number", "datetime"]
    assert (values(table["shop"]), table["day"][0]) == (["7", None], pd.Timestamp("2024-01-13"))


@pytest.mark.parametrize(
    ("form", "cell", "expected"),
    [
        ("%d/%m/%Y", "01/02/2024", "2024-02-01"),
        ("%y/%m/%d", "01/02/03", "2001-02-03"),
        ("%d/%m/%y until 1999", "01/02/03", "1903-02-01"),
        ("%d/%m/%y until 2099", "01/02/85", "2085-02-01"),
        ("%Y-%d-%m", "2024-01-02", "2024-02-01"),
        ("%d de %B de %Y", "3 de marzo de 2024", "2024-03-03"),
        ("%d/%m/%Y %H:%M%z", "01/02/2024 08:00+0900", "2024-02-01 08:00+09:00"),
        ("%d/%m/%Y", "2024-02-01", "2024-02-01"),
    ],
)
def test_a_date_format(save: Save, form: str, cell: str, expected: str) -> None:
    found, warnings = column_of(save, [cell], date_formats={"v": form})
    assert found == [pd.Timestamp(expected)]
    assert not warns(warnings, "ambiguous")


@pytest.mark.parametrize(
    ("name", "cells", "other"),
    [
        ("it's due", ["01/02/2024"], [pd.Timestamp("2024-02-01")]),
        ("v", ["1,234", "5"], [1.234, 5]),
        ("date", ["45306"], [45306]),
        ("version", ["2.1", "2.10"], [2.1, 2.1]),
        ("v", ["2.5", "2.50"], ["2.5", "2.50"]),
        ("v", ["$5", "€6"], [5, 6]),
    ],
)
def test_the_flag_in_a_warning_gives_the_other_reading(
    save: Save, name: str, cells: list[str], other: list[object]
) -> None:
    guessed, warnings = column_of(save, cells, name)
    option, value = shlex.split(re.findall(r"--\w.*?(?= reads|\.$)", warnings[0])[0])
    column, _, choice = value.partition("=")
    choices = {
        "--column-kind": {"kinds": {column: choice}},
        "--date-format": {"date_formats": {column: choice}},
        "--decimal": {"decimal": value},
    }
    assert guessed != column_of(save, cells, name, **choices[option])[0] == other


@pytest.mark.parametrize(
    ("choices", "cause"),
    [
        ({"kinds": {"k": "number"}}, "k=number fits none .* 'x'"),
        ({"date_formats": {"v": "%Y.%m"}}, "v=%Y.%m fits none .* '13/01/2024'"),
        ({"date_formats": {"v": "DD/MM/YYYY"}}, "as in %d/%m/%Y"),
        ({"date_formats": {"v": "%d/%Q"}}, "'Q' is a bad directive"),
        ({"date_formats": {"v": "%d/%d"}}, "v=%d/%d"),
        ({"date_formats": {"v": "%y until soon"}}, "takes a year"),
        ({"date_formats": {"v": "%Y"}, "kinds": {"v": "number"}}, "contradicts"),
    ],
)
def test_a_choice_that_cannot_hold_is_refused(save: Save, choices: dict, cause: str) -> None:
    with pytest.raises(IntakeError, match=cause):
        one_column(save, ["13/01/2024"], **choices)


def test_choices_hold_for_a_file_to_predict(save: Save) -> None:
    choices = {"kinds": {"lot": "category"}, "date_formats": {"day": "%y/%m/%d"}, "decimal": ","}
    trained = read(save("lot;day;x\n2,10;24/01/02;1\n", "training.csv"), **choices)[1]
    table, _ = read_like(save('lot,day,x\n"2,10",13/02/03,"1,250"\n'), trained, ["lot", "day"])
    assert table.iloc[0].tolist() == ["2,10", pd.Timestamp("2013-02-03"), 1.25]


def test_a_column_that_no_file_has_is_refused(save: Save) -> None:
    with pytest.raises(IntakeError, match=r"--column-kind: .*'prise'\. Did you mean 'price'"):
        one_column(save, ["1"], "price", kinds={"prise": "category"})


@pytest.mark.parametrize(
    ("new", "dropped"),
    [("a|b\nname|x\nŘím, Itálie|3\n", None), ('name,x\n"Řím, Itálie",3\n', "--header-row")],
)
def test_a_layout_holds_for_a_file_to_predict_that_can_have_it(
    save: Save, new: str, dropped: str | None
) -> None:
    choices = {"separator": "|", "header_row": 2, "encoding": "cp1250"}
    trained = read(save("a|b\nname|x\nŘím, Itálie|1\n".encode("cp1250"), "old.csv"), **choices)[1]
    table, warnings = read_like(save(new.encode("cp1250")), trained, ["name", "x"])
    assert table.to_dict("list") == {"name": ["Řím, Itálie"], "x": [3]}
    assert warns(warnings, "read without", dropped or "") == bool(dropped)


def test_a_model_gets_the_clock_and_no_companion(save: Save) -> None:
    new = save("at,x\n2024-07-01T08:00+02:00,1.5\n2024-07-01T08:00+09:00,TIE\n", "new.csv")
    for training in ("2024-01-01T08:00+01:00", "2024-01-01T08:00"):
        table, _ = read_like(new, read(save(f"at,x\n{training},2.5\n"))[1], ["at", "x"])
        assert (list(table), list(table["at"].dt.hour)) == (["at", "x"], [8, 8])
