"""Separators and encodings: what is guessed, and how the user overrules it."""

import json

import pytest

from intake.reading import Save, read, run, values, warns
from nbpilot_client.intake import IntakeError, profile_file
from nbpilot_protocols.profile import ReadAs


@pytest.mark.parametrize(
    ("text", "last_row"),
    [
        ("2019\n1.250,100.000\n1.750,107.000\n2.250,114.500\n", [2.25, 114.5]),
        ("2019\n1,100\n2,107\n3,114\n", [3, 114]),
        ("Run 4\n1.5,2.25\n2.5,3.75\n", [2.5, 3.75]),
        ("1, A;\n2, B;\n3, A;\n4, B;\n", [4, "B"]),
        ("name,n;\nAda,1;\nBo,;\nCy,2.5;\n", ["Cy", 2.5]),
        ('n,name;;\r\n1,"a, b";;\r\n2,"c";;\r\n', [2, "c"]),
        ("a\tb;\n1\t2;\n3\t4;\n", [3, 4]),
        ("name;\nAda;\nBo;\n", ["Bo"]),
        ('x,"a ""b"" |",y\n1,2,3\n', [1, 2, 3]),
        ('"a;b",c\n"d;e",1\n"f;g",2\n', ["f;g", 2]),
        ("1,x,a|b,7\n2,y,c|d,8\n", [2, "y", "c|d", 8]),
        ("Ort;Preis, netto\nA;1,5\nB;2,5\n", ["B", 2.5]),
        ("t;n\n'A';1\n'B';2\n'C';3\n'38;4\n'49;5\n", ["'49", 5]),
        ("t;n\n'A;a';1\n'B';2\n'it''s';3\n", ["it's", 3]),
        ("price\n1,200.50\n3,400.25\n", [3400.25]),
    ],
)
def test_the_separator_is_found(save: Save, text: str, last_row: list[object]) -> None:
    assert values(read(save(text))[0].iloc[-1]) == last_row


@pytest.mark.parametrize(
    ("content", "flag", "choice", "table"),
    [
        ("x\n1,5\n2,25\n", "--separator", {"separator": ",", "header_row": 0}, [[1, 5], [2, 25]]),
        ("a;b,c\nd;e,f\n", "--separator", {"separator": ","}, [["d;e", "f"]]),
        ("1,2\n3,4\n", "--header-row", {"header_row": 1}, [[3, 4]]),
        ("Title\nab,cd\n1,2\n", "--header-row", {"header_row": 3}, None),
        ("p,n\n£5 off,1\n".encode("cp1252"), "--encoding", {"encoding": "cp1252"}, [["£5 off", 1]]),
        ("p,n\nKöln,1\n".encode("cp850"), "--encoding", {"encoding": "IBM850"}, [["Köln", 1]]),
    ],
)
def test_a_guess_names_the_flag_that_changes_it(save: Save, content, flag, choice, table) -> None:
    file = save(content)
    assert warns(profile_file(file).warnings, flag)
    if table:
        profile = profile_file(file, ReadAs(**choice))
        assert run(profile).to_numpy().tolist() == table
        assert profile.read_as == ReadAs(**choice)


@pytest.mark.parametrize(
    ("text", "choice", "names", "rows"),
    [
        ("a,b\nc,d\n", {"header_row": 0}, ["column_0", "column_1"], 2),
        ("a,b,c\n\nx;y\n1;2\n", {"header_row": 3}, ["x", "y"], 1),
        ("junk\n" * 400 + "x,y\n1,2\n", {"header_row": 401}, ["x", "y"], 1),
        ("a b\tc\nd e\tf\n", {"separator": "tab"}, ["a b", "c"], 1),
        ("a  b\nc  d\n", {"separator": "space"}, ["a", "b"], 1),
        ("a*b\n1*2\n", {"separator": "*"}, ["a", "b"], 1),
        ("last, first\nLovelace, Ada\n", {"separator": "none"}, ["last, first"], 1),
    ],
)
def test_choices(save: Save, text: str, choice: dict, names: list[str], rows: int) -> None:
    table = run(profile_file(save(text), ReadAs(**choice)))
    assert (list(table), len(table)) == (names, rows)


@pytest.mark.parametrize(
    ("choice", "cause"),
    [
        ({"separator": ";"}, "--separator ';' splits none of its lines; try ','"),
        ({"separator": ",,"}, "one character"),
        ({"encoding": "klingon"}, "--encoding 'klingon' is unknown"),
        ({"encoding": "base64"}, "--encoding 'base64' is unknown"),
        ({"encoding": "ascii"}, "not all ascii text"),
        ({"encoding": "utf-16"}, "another --encoding"),
        ({"header_row": 1}, "one name for several columns"),
        ({"header_row": 2}, "empty row"),
        ({"header_row": 9}, "leaves no data: it has 5 rows"),
        ({"sheets": ["A"]}, "not a workbook"),
    ],
)
def test_a_wrong_choice_is_refused(save: Save, choice: dict, cause: str) -> None:
    with pytest.raises(IntakeError, match=cause):
        profile_file(save("Title\n\ntown,n\nKöln,1\nBonn,2\n"), ReadAs(**choice))


def test_what_was_used_is_recorded(save: Save) -> None:
    profile = profile_file(save("Title\na\tb\n1\t2\n".encode("utf-16")))
    assert profile.read_with == ReadAs(separator="tab", encoding="utf-16", header_row=2)


def test_accents_that_come_late_decide_the_encoding(save: Save) -> None:
    text = "name,n\n" + "John Smith,1\n" * 3000 + "Jiří Novák,2\nŠárka Dvořáková,3\n"
    assert read(save(text.encode("cp1250")))[0]["name"].iloc[-2] == "Jiří Novák"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (",".join(f"c{n}" for n in range(300_000)) + "\n1\n", "300,000 columns, past the limit"),
        (json.dumps([dict.fromkeys(range(30_000), 1)]), "30,000 columns, past the limit"),
        ("[" * 5000 + "]" * 5000, "nested too deeply"),
        ('[{"a":' * 200 + "1" + "}]" * 200, "nested too deeply"),
        ('{"a": 1}\n' * 20_000 + '{"a":' * 3000 + "1" + "}" * 3000, "nested too deeply"),
    ],
    ids=range(5),
)
def test_limits_are_named(save: Save, text: str, cause: str) -> None:
    with pytest.raises(IntakeError, match=cause):
        profile_file(save(text))
