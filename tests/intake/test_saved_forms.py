"""However a table was saved, it reads the same as the clean file, dtypes included."""

import bz2
import gzip
import io
import json
import lzma
import zipfile
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

from intake.reading import Save, read, values, warns

CLEAN = """\
city,day,amount,units,paid,zip
Köln,2024-01-15,1234.5,3,True,02134
Paris,2024-02-03,-80.25,1200,False,10001
São Paulo,2024-03-28,,7,True,00501
Paris,2024-11-05,7.75,40,False,94110
"""
LINES = CLEAN.splitlines(keepends=True)
GERMAN = """\
city;day;amount;units;paid;zip
Köln;15.01.2024;1.234,50;3;WAHR;02134
Paris;03.02.2024;-80,25;1.200;FALSCH;10001
São Paulo;28.03.2024;;7;WAHR;00501
Paris;05.11.2024;7,75;40;FALSCH;94110
"""
EXPECTED = pd.DataFrame(
    {
        "city": ["Köln", "Paris", "São Paulo", "Paris"],
        "day": pd.to_datetime(["2024-01-15", "2024-02-03", "2024-03-28", "2024-11-05"]),
        "amount": [1234.5, -80.25, None, 7.75],
        "units": [3, 1200, 7, 40],
        "paid": [True, False, True, False],
        "zip": ["02134", "10001", "00501", "94110"],
    }
).astype({"day": "datetime64[us]"})


def zipped(**members: str) -> bytes:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
    return buffer.getvalue()


SAME: dict[str, str | bytes] = {
    "clean": CLEAN,
    **{f"separator {mark!r}": CLEAN.replace(",", mark) for mark in ";\t|#~"},
    "space after separator": CLEAN.replace(",", ", "),
    "padded": CLEAN.replace(",", " , "),
    "aligned": CLEAN.replace("São Paulo", '"São Paulo"').replace(",,", ",NA,").replace(",", "   "),
    "all quoted": "".join('"' + line[:-1].replace(",", '","') + '"\n' for line in LINES),
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN.rstrip(),
    "trailing separator": CLEAN.replace("\n", ",\n"),
    "trailing separator in rows": LINES[0] + "".join(LINES[1:]).replace("\n", ",\n"),
    "leading separator": "".join("," + line for line in LINES),
    "declared separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "decomposed accents": CLEAN.replace("ö", "o\u0308"),
    "german": GERMAN,
    **{name: CLEAN.encode(name) for name in ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"]},
    "gzip": gzip.compress(CLEAN.encode()),
    "bz2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zip": zipped(**{"a.csv": CLEAN}),
    "zip from a mac": zipped(**{"a.csv": CLEAN, "__MACOSX/._a.csv": "\0"}),
}
LEFT_OUT = {
    "title": ("Sales report\n\n" + CLEAN, "Sales report"),
    "padded title": ("Sales report,,,,,\n,,,,,\n" + CLEAN, "Sales report"),
    "title, old mac": (("Sales report\n\n" + CLEAN).replace("\n", "\r"), "Sales report"),
    "details": ("Account:,17\nExported:,2024-12-01\n" + CLEAN, "Account"),
    "comments": ("# a, b, c, d, e, f\n# more\n" + CLEAN, "# more"),
    "group names": ("Where,When,How much,,,\n" + CLEAN, "How much"),
    "units row": (LINES[0] + ",,EUR,pcs,,\n" + "".join(LINES[1:]), "units"),
    "total": (CLEAN + "Total,,1162,1250,,\n", "Total"),
    "unlabelled total": (CLEAN + ",,1162,1250,,\n", "1162"),
    "notes": (CLEAN + "\nSource: our books\nAll figures are provisional\n", "provisional"),
    "row count": (CLEAN + "(4 rows)\n", "4 rows"),
    "blank line": ("".join([*LINES[:3], "\n", *LINES[3:]]), "1 empty row"),
    "separator rows": ("".join([*LINES[:3], ",,,,,\n", *LINES[3:], ",,,,,\n"]), "2 empty rows"),
    "header again": ("".join([*LINES[:3], LINES[0], *LINES[3:]]), "repeating the header"),
    "markdown": (
        "".join(
            f"| {x[:-1].replace(',', ' | ')} |\n"
            for x in [LINES[0], "---," * 5 + "---\n", *LINES[1:]]
        ),
        "rules",
    ),
    "bank export": (
        "Auszug März\r\n\r\n" + GERMAN + "\r\nSumme;;1.162,00\r\n",
        "Summe",
    ),
}
WRITERS: dict[str, Callable[[pd.DataFrame, Path], object]] = {
    "a.parquet": lambda table, file: table.to_parquet(file),
    "indexed.parquet": lambda table, file: table.set_index("city").to_parquet(file),
    "filtered.parquet": lambda table, file: table.set_axis([9, 2, 4, 7]).to_parquet(file),
    "narrow.parquet": lambda table, file: table.astype(
        {"city": "category", "units": "Int16", "amount": "float32", "day": "date32[pyarrow]"}
    ).to_parquet(file),
    "a.feather": lambda table, file: table.to_feather(file),
    "a.xlsx": lambda table, file: table.to_excel(file, index=False),
    "offset.xlsx": lambda table, file: table.to_excel(file, index=False, startrow=3, startcol=2),
    "a.csv.zst": lambda table, file: table.to_csv(file, index=False),
    "a.tar": lambda table, file: table.to_csv(file, index=False),
    "tar.csv": lambda table, file: table.to_csv(file, index=False, compression="tar"),
    "plain.csv.gz": lambda table, file: table.to_csv(file, index=False, compression=None),
    "a.tar.gz": lambda table, file: table.to_csv(file, index=False),
    "a.jsonl.gz": lambda t, file: t.to_json(file, orient="records", lines=True, date_format="iso"),
    **{
        f"{orient}.json": lambda t, file: t.to_json(file, orient=file.stem, date_format="iso")
        for orient in ["records", "columns", "index", "split"]
    },
}


@pytest.mark.parametrize("form", SAME)
def test_a_dialect_changes_nothing(save: Save, form: str) -> None:
    assert_frame_equal(read(save(SAME[form]))[0], EXPECTED)


@pytest.mark.parametrize("form", LEFT_OUT)
def test_rows_that_are_not_data_are_left_out_with_a_warning(save: Save, form: str) -> None:
    content, mention = LEFT_OUT[form]
    table, profile = read(save(content))
    assert_frame_equal(table, EXPECTED)
    assert warns(profile.warnings, "Left out", mention)


@pytest.mark.parametrize("name", WRITERS)
def test_a_format_changes_nothing(tmp_path: Path, name: str) -> None:
    WRITERS[name](EXPECTED, tmp_path / name)
    assert_frame_equal(read(tmp_path / name)[0], EXPECTED)


def test_a_clean_file_loads_in_one_line_with_no_warning(save: Save, monkeypatch) -> None:
    saved = save("a,b,c\n1,x,0.125\n2,NA,1.375\n")
    monkeypatch.chdir(saved.parent)  # a long path would be wrapped
    file = Path(saved.name)
    table, profile = read(file)
    assert profile.load_code == f'df = pd.read_csv("{file}")'
    assert (profile.warnings, profile.read_options) == ([], {})
    assert_frame_equal(table, pd.read_csv(file))


def test_the_fullest_sheet_is_read_and_the_others_are_named(tmp_path: Path) -> None:
    with pd.ExcelWriter(file := tmp_path / "book.xlsx", engine="openpyxl") as book:
        pd.DataFrame({"About": ["Read me"]}).to_excel(book, sheet_name="Cover", index=False)
        EXPECTED.to_excel(book, sheet_name="Sales", index=False, startrow=2)
        book.sheets["Sales"]["A1"] = "Quarterly sales"
        book.sheets["Sales"].append(["Total", None, 1162, 1250])
    table, profile = read(file)
    assert_frame_equal(table, EXPECTED)
    assert all(warns(profile.warnings, word) for word in ["Cover", "Quarterly", "Total"])


@pytest.mark.parametrize(
    "wrap", ["[{},{},{}]", "{}\n{}\n{}", '{{"n": 3, "r": {{"a": [{},{},{}]}}}}']
)
def test_nested_json_is_flattened(save: Save, wrap: str) -> None:
    records = [{"user": {"age": 30}, "tags": ["a"]}, {"user": None, "tags": []}, {"tags": None}]
    table, _ = read(save(wrap.format(*map(json.dumps, records)), "a.json"))
    assert list(table) == ["user.age", "tags"]
    assert {name: values(table[name]) for name in table} == {
        "user.age": [30, None, None],
        "tags": ["['a']", "[]", None],
    }


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("gbk", ["城市", "北京", "上海", "广州"]),
        ("big5", ["城市", "臺北", "高雄", "新竹"]),
        ("cp932", ["都市", "東京", "おおさか", "サッポロ"]),
        ("cp949", ["도시", "서울", "부산", "인천"]),
        ("cp1251", ["Город", "Москва", "Казань", "Самара"]),
        ("cp1250", ["Miasto", "Łódź", "Białystok", "Wrocław"]),
        ("cp1257", ["Miestas", "Klaipėda", "Šiauliai", "Panevėžys"]),
        ("cp1254", ["Şehir", "İstanbul", "Eskişehir", "Diyarbakır"]),
        ("cp1250", ["Jméno", "Jiří Novák", "Šárka Dvořáková"]),
        ("cp1252", ["Région", "Besançon", "Conceição", "Größe"]),
    ],
)
def test_legacy_encodings_are_told_apart(save: Save, encoding: str, words: list[str]) -> None:
    text = f"{words[0]},n\n" + "".join(f"{word},5\n" for word in words[1:])
    table, profile = read(save(text.encode(encoding)))
    assert list(table[words[0]]) == words[1:]
    assert warns(profile.warnings, "not UTF-8", "--encoding")
