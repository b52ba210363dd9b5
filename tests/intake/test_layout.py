"""Headers, names and rows: what is data stays, and what is no table is refused."""

import gzip
from pathlib import Path

import pytest

from intake.reading import Save, read, values, warns
from nbpilot_client.intake import IntakeError, profile_file


@pytest.mark.parametrize(
    ("text", "names", "rows"),
    [
        ("5.1,3.5,red\n4.9,3.0,blue\n", ["column_0", "column_1", "column_2"], 2),
        ("1,5;2,5\n3,5;4,5\n", ["column_0", "column_1"], 2),
        ("x,yes\ny,no\nx,no\ny,yes\n", ["column_0", "column_1"], 4),
        ("7\n8\n9\n", ["column_0"], 3),
        ("country,2019,2020\nChad,5,6\nPeru,7,8\n", ["country", "2019", "2020"], 2),
        ("0,1,2\n5,6,7\n9,3,1\n", ["0", "1", "2"], 2),
        (",a\n0,5\n1,6\n", ["Unnamed: 0", "a"], 2),
        (",a,b\nx,u,v\ny,w,z\n", ["Unnamed: 0", "a", "b"], 2),
        ('"a" "b"\n"1" 5 6\n"2" 7 8\n', ["rownames", "a", "b"], 2),
        ("a,a,a.1, a \n1,2,3,4\n", ["a", "a.2", "a.1", "a.3"], 1),
        ('"unit\nprice",b\n1,2\n', ["unit price", "b"], 1),
        ("a,b,c,d\n1,,,\n,2,,\n,,3,\n4,,,\n", ["a", "b", "c", "d"], 4),
        ("name,score\nAda,1\nBo,2\nCy,\n", ["name", "score"], 3),
        ("grade,n\nGood,1\nPoor,5\nAverage,2\n", ["grade", "n"], 3),
        ("part,n\nA,1\nTotal,1\nB,2\nTotal,2\n", ["part", "n"], 4),
        ("full name\nAda Lovelace\nAlan Turing\n", ["full name"], 2),
        ("price\n1,5\n2,25\n", ["price"], 2),
        ("time\n10:30\n11:45\n", ["time"], 2),
        ("note\nGood, but late\nFine\nBad\n", ["note"], 3),
        ('a\n1\n""\n2\n""\n', ["a"], 4),
        ("tags,n\na;b;c,1\nd;e;f,2\n", ["tags", "n"], 2),
        ('text\tn\n"Hi" he said\t1\n"Open\t2\nshut\t3\n', ["text", "n"], 3),
        ('text,n\n"a \\"b\\", c",1\nd,2\n', ["text", "n"], 2),
        ("Exported,2024-01-01\nUser,bo\nname,team,role\nA,x,y\n", ["name", "team", "role"], 1),
        ("a,b\n1,2\n3,4\n5,6\n\nx,y,z\nq,1,2\n", ["a", "b"], 3),
        ("a,b\n1,2\n# paused\n3,4\n", ["a", "b"], 2),
        ("ham\tsee you at the usual place\nspam\twin\nham\tok\n", ["column_0", "column_1"], 3),
        ('[["a", "b"], [1, 2], [3, 4]]', ["a", "b"], 2),
        ("#,name\n1,Ada\n2,Bo\n", ["#", "name"], 2),
        ("a,b\nNA,NA\n1,2\n", ["a", "b"], 2),
    ],
)
def test_the_header_and_rows_are_found(save: Save, text: str, names: list[str], rows: int) -> None:
    table, _ = read(save(text))
    assert (list(table), len(table)) == (names, rows)


def test_quoted_line_breaks_do_not_shift_skipped_rows(save: Save) -> None:
    table, _ = read(save('Title\nnote,n\n"two\nlines, ""quoted""",1\n,\nplain,2\nTotal,3\n'))
    assert table.to_dict("list") == {"note": ['two\nlines, "quoted"', "plain"], "n": [1, 2]}


def test_names_and_paths_enter_code_only_as_literals(save: Save) -> None:
    name = "df\"]; raise SystemExit # '{x}\\"
    quoted = name.replace('"', '""')
    table, _ = read(save(f'"{quoted}",b\n$1,x\n$2,y\n', "it's {a} (copy).csv"))
    assert values(table[name]) == [1, 2]


def test_a_rare_malformed_row_is_named_and_left_out(save: Save) -> None:
    table, profile = read(save("a,b\n" + "1,x\n" * 2000 + "2,y,z\n3,w\n"))
    assert (table.shape, table["a"].sum()) == ((2001, 2), 2003)
    assert warns(profile.warnings, "more fields", "2002")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (b",,\n,,\n", "empty"),
        (b"[]", "empty"),
        (b"a,b\n", "no rows"),
        (b"a,b\n,\n", "no rows"),
        (b"<!DOCTYPE html>\n<html></html>", "HTML"),
        (bytes(range(256)) * 8, "binary"),
        (b"%PDF-1.7\n", "PDF"),
        (b'[{"a": 1}, {"a"', "not valid JSON"),
        (b'{"a": 1}\n{"a": 2}\n{"a" 3}\n', "line 3"),
        (b'"a,b"\n"1,2"\n', "whole line"),
        (b"\rrate\n0.5\n1.5\n", "line ends"),
        (b'// note\n[{"a": 1}]', "comment"),
        (b'a,b\n1,"x\n2,y\n', "never closed"),
        (b"a,b\n1,x\n2,y,z\n3,w\n", "row 3"),
        (b"PAR1\x15broken", "corrupt"),
        (b"PK\x03\x04broken", "corrupt"),
        (gzip.compress(b"a,b\n1,2\n" * 99, mtime=0)[:-12], "corrupt"),
        (b"a," * 20_001 + b"\n1\n", "limit"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_names_the_file_and_the_cause(save: Save, content: bytes, cause: str) -> None:
    with pytest.raises(IntakeError, match=rf"table\.csv: .*{cause}"):
        profile_file(save(content))


def test_a_missing_file_and_a_folder_are_refused(tmp_path: Path) -> None:
    with pytest.raises(IntakeError, match=r"gone\.csv: it does not exist"):
        profile_file(tmp_path / "gone.csv")
    with pytest.raises(IntakeError, match="folder"):
        profile_file(tmp_path)
