"""Codes stay codes, words among numbers are kept, and no two texts become one in silence."""

import random

import pytest

from intake.reading import Save, column_of, one_column, read, sheet, values, warns

VERSIONS = ["2.1", "2.10", "2.2", "2.20", "2.9"]


def test_versions_wells_and_diagnoses(save: Save) -> None:
    text = sheet(
        version=VERSIONS * 6,
        well=(["1E2", "1E3", "2E1", "10E1"] * 8)[:30],
        icd=["250.0", "250.00", "401.1", "401.10", "038.9"] * 6,
        users=range(10, 40),
    )
    table, profile = read(save(text))
    totals = table.groupby("version")["users"].sum().to_dict()
    assert totals == {"2.1": 135, "2.10": 141, "2.2": 147, "2.20": 153, "2.9": 159}
    assert [(c.kind, c.distinct) for c in profile.columns[:3]] == [
        ("category", count) for count in (5, 4, 5)
    ]


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("v", VERSIONS * 2),
        ("v", ["1E2", "1E3", "2E1"]),
        ("v", ["038.9", "250.01", "401.9"]),
        ("v", ["038.9", "V45.81", *(f"4{n}.1" for n in range(10, 60))]),
        ("app_version", ["1.0", "2.0"]),
        ("version", ["1.100", "1.200"]),
        ("boat", ["1", "2", "7", "9", "C", "D"]),
        ("release", ["3.10", "3.11", "3.9"]),
        ("diagnosis", ["250.00", "401.1", "250"]),
        ("cost code", ["10.10", "10.20"]),
        ("section", ["1.1", "1.10", "annex"] * 20),
    ],
)
def test_codes_keep_their_spelling(save: Save, name: str, cells: list[str]) -> None:
    found, warnings = column_of(save, cells, name)
    assert found == cells
    assert warns(warnings, repr(name), "--column-kind", "=number")


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("v", ["2.5", "2.50", "3.25"] * 9),
        ("price", ["2.1", "2.10", "2.2", "2.20"] * 9),
        ("v", ["2.1", "2.10", "3", "4.05"] * 9),
        ("v", ["1E-05", "2.5E+10", "1E+20"]),
        ("v", ["1E3", "1E4", "250"]),
        ("v", ["000012.50", "000130.00"]),
        ("NO", [f"{n / 50:.2f}" for n in range(100)]),
        ("store_id", ["7.0", "8.0", "7.0"]),
    ],
)
def test_amounts_stay_numbers(save: Save, name: str, cells: list[str]) -> None:
    assert column_of(save, cells, name)[0] == [float(cell) for cell in cells]


@pytest.mark.parametrize("cells", [["2.5", "2.50", "3"], ["5", "+5"], ["$1,000.5", "1000.5", "3"]])
def test_two_spellings_of_a_number_are_named_and_kept(save: Save, cells: list[str]) -> None:
    table, profile = one_column(save, cells)
    assert table["v"][0] == table["v"][1]
    assert values(table["v (as written)"]) == cells
    assert profile.columns[-1].companions == ["v (as written)"]
    assert warns(profile.warnings, repr(cells[0]), repr(cells[1]), "--column-kind v=category")


@pytest.mark.parametrize(
    "cells",
    [
        ["Rome", "Rome ", "Bern"],
        ["Zürich", "Zu\u0308rich"],
        ["true", "TRUE", "false"],
        ["2024-01-13", "13/01/2024"],
        ["2.5", "2.50", *(f"{n}.25" for n in range(3000))],
    ],
)
def test_whatever_becomes_one_value_is_named(save: Save, cells: list[str]) -> None:
    found, warnings = column_of(save, cells)
    assert found[0] == found[1]
    assert warns(warnings, repr(cells[0]), repr(cells[1]), "one value")


@pytest.mark.parametrize("seed", range(30))
def test_no_two_texts_become_equal_in_silence(save: Save, seed: int) -> None:
    draw = random.Random(seed)
    forms = ["{}", "{}.0", "{}.1", "{}.10", "0{}.5", "{}.50", "{}.5", "{}E1", "{}0", "+{}", "${}"]
    forms = draw.sample([*forms, "<{}", "n.d."], 3)
    cells = [draw.choice(forms).format(draw.randint(1, 4)) for _ in range(60)]
    name = draw.choice(["v", "price", "code"])
    table, profile = one_column(save, cells, name)
    column = profile.columns[-1]
    assert table[(column.written or column).name].nunique() == len(set(cells))
    assert not column.written or warns(profile.warnings, repr(column.written.name))


def test_the_profile_has_a_spelling_that_printing_would_change(save: Save) -> None:
    table, profile = read(save(sheet(lot=["1.10", "1.2", "3"], plain=["1.5", "2", "3.0"])))
    assert [column.spelt for column in profile.columns] == [
        [(1.1, "1.10"), (1.2, "1.2"), (3, "3")],
        [],
    ]
    assert (list(table), profile.warnings) == (["lot", "plain"], [])


@pytest.mark.parametrize(
    ("name", "cells", "words"),
    [
        ("v", ["12", "TIE", "7", "30", "TIE", "9"], [("TIE", 2)]),
        ("score", ["1", "2", "4", "TIE"] * 10, [("TIE", 10)]),
        ("v", ["<5", "12", "<5", "7", "<5", ""] * 5, [("<5", 15)]),
        ("v", ["1.5", "n.d.", "<0.1", "2.5", "n.d.", "4", "-"], [("n.d.", 2), ("<0.1", 1)]),
    ],
)
def test_a_word_among_numbers_keeps_what_it_said(
    save: Save, name: str, cells: list[str], words: list[tuple[str, int]]
) -> None:
    table, profile = one_column(save, cells, name)
    column = profile.columns[-1]
    assert (column.kind, column.words) == ("number", words)
    assert column.sum == sum(float(cell) for cell in cells if cell[:1].isdigit())
    assert values(table[f"{name} (as written)"]) == [None if c in "-" else c for c in cells]
    assert column.written and column.missing - column.written.missing == sum(dict(words).values())
    assert warns(profile.warnings, repr(words[0][0]), f"{name} (as written)")
    assert len(profile.first_rows[0]) == len(profile.columns) == 2


def test_levels_with_a_word_among_them_stay_labels(save: Save) -> None:
    cells = ["10", "20", "40", "placebo"] * 10
    found, warnings = column_of(save, cells, "dose")
    assert found == cells
    assert warns(warnings, "placebo", "--column-kind dose=number")


def test_a_companion_never_replaces_a_column(save: Save) -> None:
    table, profile = read(save("v,v (as written)\n1.5,a\nTIE,b\n3,c\n4,d\n"))
    assert values(table["v (as written)"]) == [*"abcd"]
    assert values(table[profile.columns[0].companions[0]]) == ["1.5", "TIE", "3", "4"]
