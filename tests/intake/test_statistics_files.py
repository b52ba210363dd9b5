"""Stata, SPSS and SAS files: labels, declared missing values, dates, encodings and damage."""

import gzip
from datetime import date, datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat
import pytest

from intake.reading import read, run, values, warns
from nbpilot_client.intake import IntakeError, profile_file, profile_files, read_like
from nbpilot_client.intake.formats.statistics import readstat
from nbpilot_protocols.profile import ReadAs

AGREEMENT = {1: "Disagree", 2: "Neutral", 3: "Agree"}
WRITERS = {
    "dta": pyreadstat.write_dta,
    "old.dta": lambda *given, **more: pyreadstat.write_dta(*given, version=12, **more),
    "sav": pyreadstat.write_sav,
    "zsav": lambda *given, **more: pyreadstat.write_sav(*given, compress=True, **more),
    "por": pyreadstat.write_por,
    "xpt": pyreadstat.write_xport,
    "old.xpt": lambda *given, **more: pyreadstat.write_xport(*given, file_format_version=5, **more),
}
labelled_formats = pytest.mark.parametrize("ending", ["dta", "sav"])


@pytest.fixture(autouse=True)
def no_trial(monkeypatch, request):
    """It starts a process for each read, which only a file that crashes the library needs."""
    if "crashes" not in request.node.name:
        monkeypatch.setattr(readstat, "survives", lambda *_: True)


@pytest.fixture
def write(tmp_path):
    def saved(ending, columns, labels=None, name="survey", **options):
        file = tmp_path / f"{name}.{ending}"
        options |= {"variable_value_labels": labels} if labels else {}
        WRITERS[ending](pd.DataFrame(columns), file, **options)
        return file

    return saved


@pytest.fixture
def sas(tmp_path):
    for packed in (Path(__file__).parent / "sas").glob("*.gz"):
        (tmp_path / packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
    return tmp_path


@pytest.mark.parametrize("ending", WRITERS)
def test_each_format_gives_the_table_of_the_csv_whatever_it_is_called(write, tmp_path, ending):
    columns = {
        "N": [0, 2, 3],
        "GAPPY": [1, np.nan, 3],
        "PRICE": [1.5, 0, -2.25],
        "ZIP": ["02134", "", "10001"],
        "DAY": [date(2024, 2, 29), None, date(1950, 1, 2)],
    }
    pd.DataFrame(columns).to_csv(tmp_path / "same.csv", index=False)
    file = write(ending, columns, column_labels={"N": "Number of visits"})
    table, profile = read(file.rename(tmp_path / "misnamed.csv"))
    pd.testing.assert_frame_equal(table, read(tmp_path / "same.csv")[0])
    assert [column.description for column in profile.columns] == ["Number of visits", *[None] * 4]
    assert not profile.warnings
    assert ("pyreadstat" in profile.load_code) != ending.endswith("dta")


@labelled_formats
def test_labels_stand_for_codes_and_keep_their_order(write, ending):
    labels = {"q": AGREEMENT | {9: "Don't know"}, "sex": {1: " Male ", 2: "Female"}}
    table, profile = read(write(ending, {"q": [3, 1, 9, np.nan], "sex": [1, 2, 2, 1]}, labels))
    assert values(table["q"]) == ["Agree", "Disagree", "Don't know", None]
    assert list(profile.column("q").codes.items()) == [(v, k) for k, v in AGREEMENT.items()]
    assert set(table["sex"]) == set(profile.column("sex").codes) == {"Male", "Female"}


@labelled_formats
@pytest.mark.parametrize(
    ("stored", "labels"),
    [
        ([1, 2, 3, 4, 5], {1: "Not at all", 5: "Very"}),
        ([1, 2, 3, 4, 5], {1: "Low", 3: "Middling", 5: "High"}),
        ([0, 1, 2, 3], {0: "Never", 1: "1", 2: "2", 3: "Always"}),
        ([23, 45, 89], {89: "89 or older"}),
        ([1, 2.5, 3], AGREEMENT),
    ],
)
def test_a_partly_labelled_scale_stays_numbers(write, ending, stored, labels):
    table, profile = read(write(ending, {"x": stored}, {"x": labels}))
    assert values(table["x"]) == stored
    assert warns(profile.warnings, "read as numbers", repr(labels[max(labels)]))
    assert not profile.column("x").codes


def test_not_sure_in_the_middle_of_a_scale_is_a_point_of_it(write):
    labels = {"q": {1: "No", 2: "Not sure", 3: "Yes", 4: "Refused"}}
    _, profile = read(write("sav", {"q": [1, 2, 3, 4]}, labels))
    assert profile.column("q").codes == {"No": 1, "Not sure": 2, "Yes": 3}


@labelled_formats
def test_a_stray_code_is_kept_among_labels_and_bars_their_mean(write, ending):
    table, profile = read(write(ending, {"q": [1, 2, 3, 77, 77]}, {"q": AGREEMENT}))
    assert values(table["q"]) == ["Disagree", "Neutral", "Agree", "77", "77"]
    assert warns(profile.warnings, "no label", "77 in 2 rows")
    assert not profile.column("q").codes


@labelled_formats
def test_codes_that_share_a_label_are_merged_with_a_warning(write, ending):
    labels = {"job": {1: "Other", 2: "Nurse", 3: "Other"}}
    table, profile = read(write(ending, {"job": [1, 2, 3]}, labels))
    assert values(table["job"]) == ["Other", "Nurse", "Other"]
    assert warns(profile.warnings, "merged", "'Other'")
    assert not profile.column("job").codes


@labelled_formats
def test_encoded_years_are_the_years_and_not_their_codes(write, ending):
    table, profile = read(write(ending, {"wave": [2, 1, 2]}, {"wave": {1: "2019", 2: "2021"}}))
    assert values(table["wave"]) == [2021, 2019, 2021]
    assert not profile.column("wave").codes


@labelled_formats
def test_an_undeclared_code_for_no_answer_does_not_spoil_an_amount(write, ending):
    labels = {"income": {-9: "Refused", 9999: "Don’t know", 0: "No income"}}
    table, profile = read(write(ending, {"income": [0, 1200, -9, 9999, 34000]}, labels))
    assert values(table["income"]) == [0, 1200, None, None, 34000]
    assert warns(profile.warnings, "2 values labelled as no answer", "-9 ('Refused') in 1 row")


def test_spss_missing_values_and_ranges_are_blank_and_counted(write):
    columns = {"age": [30, 97, 99, 99, -1, np.nan], "q": [1, 2, 3, 8, 1, 1], "sex": [*"FMXFMF"]}
    labels = {
        "age": {99: "Refused"},
        "q": AGREEMENT | {8: "Skipped"},
        "sex": {"F": "Female", "M": "Male"},
    }
    missing = {"age": [{"lo": 97, "hi": 99}, -1], "q": [8], "sex": ["X"]}
    table, profile = read(write("sav", columns, labels, missing_ranges=missing))
    assert values(table["age"]) == [30, *[None] * 5]
    assert values(table["q"])[2:4] == ["Agree", None]
    assert values(table["sex"])[:3] == ["Female", "Male", None]
    assert profile.warnings == [
        "Column 'age': 4 values that the file declares missing: -1 in 1 row, 97 in 1 row, "
        "99 ('Refused') in 2 rows.",
        "Column 'q': 1 value that the file declares missing: 8 ('Skipped') in 1 row.",
        "Column 'sex': 1 value that the file declares missing: X in 1 row.",
    ]


def test_a_label_of_a_declared_missing_code_is_no_point_of_the_scale(write):
    labels = {"q": AGREEMENT | {8: "Web only", 9: "Postal only"}}
    file = write("sav", {"q": [1, 2, 3, 8]}, labels, missing_ranges={"q": [8, 9]})
    assert list(read(file)[1].column("q").codes.values()) == [1, 2, 3]


def test_statas_extended_missing_values_are_blank_and_counted(write):
    columns, labels = {"pay": [10.5, "a", "z", "z", np.nan]}, {"pay": {"a": "Refused"}}
    file = write("dta", columns, labels, missing_user_values={"pay": ["a", "z"]})
    table, profile = read(file)
    assert values(table["pay"]) == [10.5, *[None] * 4]
    assert warns(profile.warnings, "3 values", ".a ('Refused') in 1 row, .z in 2 rows")


def test_statas_small_types_become_the_numbers_that_were_typed(tmp_path):
    columns = {
        "rate": np.float32([1.1, 0.3, np.nan]),
        "serial": np.float32([123456792, 1, 2]),
        "small": np.int8([100, 100, 100]),
    }
    pd.DataFrame(columns).to_stata(tmp_path / "t.dta", write_index=False)
    table, _ = read(tmp_path / "t.dta")
    assert values(table["rate"]) == [1.1, 0.3, None]
    assert table["serial"][0] == 123456792
    assert values(table["small"] * table["small"]) == [10_000] * 3


@pytest.mark.parametrize(
    ("ending", "shown_as", "stored", "expected"),
    [
        ("dta", "%tm", 769, datetime(2024, 2, 1)),
        ("dta", "%tq", 257, datetime(2024, 4, 1)),
        ("dta", "%ty", 2024, 2024),
        ("dta", "%tdDD/NN/CCYY", -1, datetime(1959, 12, 31)),
        ("dta", "%tc", 86_400_500, datetime(1960, 1, 2, 0, 0, 0, 500_000)),
        ("dta", "%tC", 86_400_000, datetime(1960, 1, 2)),
        ("sav", "MOYR8", 13_923_446_400, datetime(2024, 1, 1)),
        ("sav", "DATETIME23.2", 13_923_446_400.25, datetime(2024, 1, 1, 0, 0, 0, 250_000)),
        ("sav", "ADATE10", 265_621_593_600, datetime(9999, 12, 31)),
        ("sav", "TIME8", 100_000, 100_000),
        ("xpt", "MONYY7", 23_376, datetime(2024, 1, 1)),
        ("xpt", "DTDATE9", 86_400, datetime(1960, 1, 2)),
        ("xpt", "DOLLAR8.2", 23_376, 23_376),
    ],
)
@pytest.mark.filterwarnings("ignore:Encountered %tC")
def test_dates_are_told_by_how_they_are_shown(write, ending, shown_as, stored, expected):
    columns = {"x": [stored, np.nan], "n": [1, 2]}
    table, _ = read(write(ending, columns, variable_format={"x": shown_as}))
    assert values(table["x"]) == [expected, None]


def in_encoding(file, words, encoding):
    """Swaps each ASCII stand-in for a word of as many bytes, since the writers know only UTF-8."""
    content = file.read_bytes()
    for stand_in, word in words.items():
        content = content.replace(stand_in.encode(), word.encode(encoding))
    file.write_bytes(content)
    return file


@pytest.mark.parametrize("ending", ["old.dta", "sav", "xpt"])
@pytest.mark.parametrize(
    ("encoding", "word"),
    [("cp1252", "Genève – cœur"), ("gb18030", "北京市朝阳区居民"), ("utf-8", "Zürich")],
)
def test_text_in_an_unstated_or_misstated_encoding(write, ending, encoding, word):
    stand_in = "Q" * len(word.encode(encoding))
    labels = None if ending == "xpt" else {"q": {1: stand_in, 2: "b"}}
    columns = {"city": [stand_in, "Bern"], "q": [1, 2]}
    file = write(ending, columns, labels, column_labels={"q": stand_in})
    table, profile = read(in_encoding(file, {stand_in: word}, encoding))
    assert values(table["city"]) == [word, "Bern"]
    assert profile.column("q").description == word
    assert not labels or (profile.column("q").codes == {word: 1, "b": 2} and table["q"][0] == word)


@pytest.mark.parametrize("ending", ["old.dta", "sav"])
def test_the_user_may_name_the_encoding_and_keep_the_codes(write, ending):
    file = write(ending, {"city": ["QQQQ", "Bern"], "q": [1, 3]}, {"q": AGREEMENT})
    in_encoding(file, {"QQQQ": "Łódź"}, "iso8859-2")
    table = run(profile_file(file, read_as=ReadAs(encoding="latin2", kinds={"q": "number"})))
    assert table.to_dict("list") == {"city": ["Łódź", "Bern"], "q": [1, 3]}


def test_names_and_labels_of_any_script_stay_text(write):
    label = '"); raise SystemExit("{x}'
    table, _ = read(write("dta", {"größe": [1, 2]}, {"größe": {1: label, 2: "大"}}))
    assert values(table["größe"]) == [label, "大"]


def test_sas_takes_its_labels_from_a_catalog_given_beside_it(sas, monkeypatch):
    monkeypatch.chdir(sas)
    [profile] = profile_files(sas, ["formats.sas7bcat", "trial.sas7bdat"])
    table = run(profile)
    assert table.iloc[1].tolist() == ["Drug", "Female", 61.5, datetime(2024, 1, 2)]
    assert profile.column("weight").description == "Weight in kg"
    assert profile.warnings == [
        "Column 'weight': 1 value that the file declares missing: .R in 1 row."
    ]


def test_sas_without_its_catalog_says_what_is_lacking(sas):
    table, profile = read(sas / "trial.sas7bdat")
    assert values(table["arm"]) == [1, 2, 1, 2]
    assert warns(profile.warnings, "'arm', 'sex'", ".sas7bcat")
    with pytest.raises(IntakeError, match="catalog of SAS formats, with no rows"):
        profile_file(sas / "formats.sas7bcat")


def test_new_rows_are_read_as_the_training_rows_were(write):
    labels = {"q": AGREEMENT, "scale": {1: "Low", 5: "High"}}
    _, trained = read(write("sav", {"q": [1, 2, 3, 3, 1], "scale": [1, 2, 3, 4, 5]}, labels))
    new = write("dta", {"q": [1, 2], "scale": [1, 5]}, labels, name="new")
    table, _ = read_like(new, trained, ["q", "scale"])
    assert table.to_dict("list") == {"q": ["Disagree", "Neutral"], "scale": [1, 5]}


@pytest.mark.parametrize("ending", WRITERS)
@pytest.mark.parametrize("share", [0.05, 0.5, 0.97])
def test_a_file_cut_short_is_refused(write, ending, share):
    file = write(ending, {"X": np.arange(2000) / 7, "T": ["some text"] * 2000})
    content = file.read_bytes()
    file.write_bytes(content[: int(len(content) * share) | 1])
    with pytest.raises(IntakeError, match="damaged or cut short"):
        profile_file(file)


def test_a_transport_file_of_two_tables_is_refused(write):
    file = write("old.xpt", {"X": [1.0, 2.0]})
    file.write_bytes(file.read_bytes() + file.read_bytes()[240:])
    with pytest.raises(IntakeError, match="holds 2 SAS tables"):
        profile_file(file)


def test_a_codebook_that_crashes_the_library_is_refused(write):
    file = write("sav", {"q": [1, 2, 3]}, {"q": AGREEMENT})
    assert profile_file(file).rows == 3
    labels_of_column = b"\4\0\0\0\1\0\0\0"
    content = file.read_bytes()
    file.write_bytes(
        content.replace(labels_of_column + b"\1\0\0\0", labels_of_column + b"\1\0\0\x7f")
    )
    with pytest.raises(IntakeError, match="SPSS file is damaged"):
        profile_file(file)
