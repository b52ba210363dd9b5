"""A file to predict for is read as the training file was."""

from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from intake.reading import Save, read, values, warns
from nbpilot_client.intake import IntakeError, read_like
from nbpilot_protocols.profile import FileProfile

TRAINING = """\
day;amount;rooms;zip;country;paid;price
13/02/2024;1.234,5;3;02134;NA;true;10
01/03/2024;2,5;4;10001;US;false;20
"""
HEADER = "day;amount;rooms;zip;country;paid\n"
FEATURES = HEADER.strip().split(";")
ROW = pd.DataFrame(
    [[pd.Timestamp("2024-02-01"), 1234.0, 3, "02134", "NA", True]], columns=FEATURES
).astype({"day": "datetime64[us]"})


@pytest.fixture
def trained(save: Save) -> FileProfile:
    return read(save(TRAINING, "training.csv"))[1]


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "01/02/2024;1.234;3;02134;NA;true\n",
        "Export\n\n" + HEADER.upper() + "01.02.2024;1234,0;3.0;2134;NA;1\n",
        "extra,paid,country,zip,rooms,amount,day\nx,True,NA,02134,3,1234.0,2024-02-01\n",
        '{"day":"2024-02-01T00:00Z","amount":1234,"rooms":"3","zip":2134,"country":"NA","paid":true}',
    ],
)
def test_one_row_in_any_dialect(save: Save, trained: FileProfile, text: str) -> None:
    assert_frame_equal(read_like(save(text), trained, FEATURES)[0][FEATURES], ROW)


@pytest.mark.parametrize("writer", ["to_parquet", "to_excel"])
def test_another_format(tmp_path: Path, trained: FileProfile, writer: str) -> None:
    getattr(ROW.assign(zip=2134.0, rooms=3.0), writer)(tmp_path / "new.xlsx", index=False)
    assert_frame_equal(read_like(tmp_path / "new.xlsx", trained, FEATURES)[0], ROW)


def test_the_new_files_own_evidence_wins(save: Save, trained: FileProfile) -> None:
    table, _ = read_like(save("day,amount\n01/02/2024,1.234\n01/13/2024,2.5\n"), trained, ["day"])
    assert (list(table["day"].dt.month), list(table["amount"])) == ([1, 1], [1.234, 2.5])


@pytest.mark.parametrize("name", FEATURES)
@pytest.mark.parametrize("as_json", [False, True])
def test_an_empty_column_keeps_its_type(
    save: Save, trained: FileProfile, name: str, as_json: bool
) -> None:
    new = ROW.assign(**{name: None})
    text = new.to_json(orient="records", date_format="iso") if as_json else new.to_csv(index=False)
    table, warnings = read_like(save(text), trained, FEATURES)
    widened = {"rooms": "float64", "paid": "boolean"}
    assert table[name].dtype == widened.get(name, ROW[name].dtype)
    assert values(table[name]) == [None]
    assert warns(warnings, repr(name), "no values")


def test_bad_and_unseen_values_keep_their_rows(save: Save, trained: FileProfile) -> None:
    text = HEADER + "soon;lots;many;10001;FR;maybe\n01/02/2024;2,5;3;10001;US;true\n"
    table, warnings = read_like(save(text), trained, FEATURES)
    assert values(table.iloc[0]) == [None, None, None, "10001", "FR", None]
    assert values(table["amount"]) == [None, 2.5]
    for name, value in [("day", "soon"), ("amount", "lots"), ("paid", "maybe"), ("country", "FR")]:
        assert warns(warnings, repr(name), value)


def test_a_missing_column_is_named(save: Save, trained: FileProfile) -> None:
    with pytest.raises(IntakeError, match=r"table\.csv: it lacks 1 column .*'rooms'"):
        read_like(save("day,amount\n2024-01-01,1\n"), trained, ["day", "rooms"])


def test_a_malformed_row_is_never_skipped(save: Save, trained: FileProfile) -> None:
    with pytest.raises(IntakeError, match="row 502"):
        read_like(save("rooms,zip\n" + "1,10001\n" * 500 + "1,2,3\n"), trained, ["rooms"])
