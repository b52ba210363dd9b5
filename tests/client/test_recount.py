import pytest

from nbpilot_client.recount import recounted
from nbpilot_protocols.profile import ColumnProfile, FileProfile, Sample


def columns(*gaps):
    return [
        ColumnProfile(name=name, kind="number", dtype="float64", missing=missing, distinct=2)
        for name, missing in zip(["age", 'a "b"'], gaps, strict=True)
    ]


def file(rows, *gaps, **more):
    return FileProfile(path="t.csv", rows=rows, columns=columns(*gaps), load_code="", **more)


OLD = [file(100, 0, 7), file(10, 0, 1, role="part"), file(5, 2, 2, role="test")]
SAMPLE = Sample(rows=90, seed=0, chunks="df_chunks()", columns=columns(3, 4))
NEW = [file(900, 30, 40, sample=SAMPLE), file(25, 0, 2, role="part"), file(6, 0, 0, role="test")]


@pytest.mark.parametrize(
    ("expression", "old", "new"),
    [
        ("df.shape == ({}, 2)", 110, 115),
        ("len(test_df) == {}", 5, 6),
        ('overview["missing"].sum() == {}', 8, 9),
        ('overview["missing"].sum() + df[["age"]].isna().sum().sum() == {}', 8, 9),
        ('df["age"].isna().sum() == {}', 0, 3),
        ('whole["age"].isna().sum() == {}', 0, 30),
        ("""df['a "b"'].isna().sum() == {}""", 8, 6),
    ],
)
def test_what_intake_counted_is_counted_anew(expression, old, new):
    assert recounted(expression.format(old), OLD, NEW) == expression.format(new)


@pytest.mark.parametrize(
    "expression",
    ["df.isna().sum().sum() == 0", 'filled["age"].isna().sum() == 0', "len(top) == 3", "x == 110"],
)
def test_any_other_number_stays(expression):
    assert recounted(expression, OLD, NEW) == expression


def test_a_check_that_no_gap_is_left_stays_though_the_old_file_had_none():
    expression = "filled.isna().sum().sum() == 0"
    assert recounted(expression, [file(9, 0, 0)], [file(9, 2, 3)]) == expression
