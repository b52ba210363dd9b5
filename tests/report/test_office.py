"""The Word report and the workbook, read back as their programs would."""

import io
import random
from datetime import date, datetime
from itertools import chain

import docx
import openpyxl
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

from nbpilot_client.errors import InputError
from nbpilot_client.export import report
from nbpilot_client.export.report import workbook
from report.ledgers import HOSTILE, Page, code, found, ledger_of, prose, sales, table
from report.test_page import marked


def saving(folder, **tables):
    (folder / "results").mkdir()
    paths = {name: f"results/{n}.csv" for n, name in enumerate(tables)}
    for name, columns in tables.items():
        pd.DataFrame(columns).to_csv(folder / paths[name], index=False)
    return ledger_of(found(answer="So.", tables=paths, warnings=["=Mind."]), files=[sales(folder)])


def sheets_of(ledger, folder):
    book = CalamineWorkbook.from_filelike(io.BytesIO(report.written("xlsx", ledger, folder)))
    return {name: book.get_sheet_by_name(name).to_python() for name in book.sheet_names}


def test_word_has_real_headings_lists_tables_and_pictures(tmp_path):
    ledger = marked(prose("A bell\x07 and [a link](https://example.org).", part="method"))
    document = docx.Document(io.BytesIO(report.written("docx", ledger, tmp_path)))

    def styled(name):
        return [each.text for each in document.paragraphs if each.style.name == name]

    assert styled("Heading 1") == [
        *("What could make it wrong", "Findings", "Data", "Method", "Appendix")
    ]
    assert styled("Answer") == ["It is $41,123 (from $39,000 to $43,000)."]
    assert styled("List Bullet")[1:] == ["Mind you.", "Collect more."]
    assert "A bell\ufffd and a link." in styled("Normal")
    assert [[cell.text for cell in row.cells] for row in document.tables[0].rows] == [
        *([HOSTILE], ["1.5"])
    ]
    assert [round(picture.width.mm) for picture in document.inline_shapes] == [165, 170]


def test_each_value_keeps_its_kind(tmp_path):
    texts = ["=1+1", "@x", "a\x01\r\nb", "<r>x</r>", "_x0041_", "{=1}", "http://a.example"]
    columns = {
        "text": texts,
        "guarded": ["'=1+1", "'-2+3", "'tis", "", "", "", ""],
        "group": ["007", "1500", *[""] * 5],
        "store": ["1500", "2210", *[""] * 5],
        "label": ["1.10", "1.1", *[""] * 5],
        "card": ["4111111111111111111", "12", *[""] * 5],
        "number": [0.1 + 0.2, -3, 1e-30, 1e20, None, float("inf"), 2024],
        "day": ["2024-03-01", "2024-03-01 12:30:00", "1850-01-01", "2024-03", "2024-13-45", "", ""],
        "ok": [True, False, *[None] * 5],
    }
    ledger = saving(tmp_path, answer=columns)
    read = {name: rest for name, *rest in zip(*sheets_of(ledger, tmp_path)["answer"], strict=True)}
    for name in ("text", "group", "store", "label", "card"):
        assert read[name] == columns[name]
    assert read["guarded"][:3] == ["=1+1", "-2+3", "'tis"]
    assert read["number"] == [pytest.approx(0.3), -3, 1e-30, 1e20, "", "inf", 2024]
    assert read["day"][:2] == [date(2024, 3, 1), datetime(2024, 3, 1, 12, 30)]
    assert read["day"][2:] == columns["day"][2:] and read["ok"][:2] == [True, False]
    book = openpyxl.load_workbook(io.BytesIO(report.written("xlsx", ledger, tmp_path)))
    assert "f" not in {cell.data_type for sheet in book for row in sheet for cell in row}


def test_tables_are_whole_under_names_that_excel_takes(tmp_path):
    names = ["x" * 40, "x" * 41, "a/b:[c]", "A B C", "contents", "History", "''"]
    ledger = saving(tmp_path, **{name: {"n": range(300)} for name in names})
    (tmp_path / "results/6.csv").write_text("text\n" + "y" * 200_000)
    contents, *others = (sheets := sheets_of(ledger, tmp_path)).values()
    assert [*sheets] == [
        *("Contents", "x" * 31, "x" * 27 + " (2)", "a b c", "A B C (2)"),
        *("contents (2)", "History (2)", "Table"),
    ]
    assert [len(rows) for rows in others] == [301] * 6 + [2]
    assert ["Caution", "=Mind."] in contents and "Text is cut" in contents[-1][1]


def test_tables_past_the_limit_are_refused_and_a_lost_one_is_named(tmp_path, monkeypatch):
    ledger = saving(tmp_path, big={"n": range(50)})
    monkeypatch.setattr(workbook, "MAX_CELLS", 40)
    with pytest.raises(InputError, match=r"results/0\.csv does not fit: a workbook takes 40 cells"):
        report.written("xlsx", ledger, tmp_path)
    (tmp_path / "results/0.csv").unlink()
    assert "no longer has results/0.csv" in str(sheets_of(ledger, tmp_path)["Contents"])


def test_figures_that_were_written_for_a_reader_are_numbers_again(tmp_path):
    written = (
        "Sales.\n\n| shop | a | b | c |\n|--|--|--:|--|\n| 3 Mile | -$1,200.50 | 12.5% | 3 kg |"
    )
    ledger = ledger_of(prose(written, part="findings"))
    assert sheets_of(ledger, tmp_path)["Findings"][1] == ["3 Mile", -1200.5, 0.125, 3]
    page = Page(ledger, tmp_path)
    assert page.of("//figcaption | //td") == "Sales. -$1,200.50 12.5% 3 kg"


def test_a_run_that_saved_no_table_gives_those_that_it_shows(tmp_path):
    shown = pd.DataFrame({"net": [n + 0.123456 for n in range(40)]})
    ledger = ledger_of(prose("## Net"), code(table(shown)), engine="claude")
    assert sheets_of(ledger, tmp_path)["Net"] == [["net"], *shown.round(6).to_numpy().tolist()]


def test_any_prose_and_any_table_give_all_three_forms(tmp_path):
    draw, files = random.Random(0), [sales(tmp_path)]
    marks = [*"`*_[]()|>#\\\x00\x0b", "\n", "\n\n", "\n- ", "\n1. ", "\n  - ", "```", "**", " a "]
    marks += ["[]()", "\n|a|b|\n|-|-|\n", "--split", "⚠", "How far to trust it", "<r>", "😀"]
    cells = ["", "NaN", "...", "1e999", "-0.0", "1e-320", "9" * 30, "007", "2024", "inf", "p", "x"]
    cells += ["revenue", "built", "0.05", "1.5", "123456789012345678.123456789012", "12%", "None"]

    def said():
        return "".join(draw.choices(marks, k=draw.randint(0, 12)))

    def shown():
        def row():
            tags = draw.choices(["td", "th", "td colspan=2", "th rowspan=3"], k=draw.randint(0, 4))
            return "<tr>" + "".join(f"<{tag}>{draw.choice(cells)}</{tag[:2]}>" for tag in tags)

        body = "".join(row() for _ in range(draw.randint(0, 4)))
        html = f"<table><thead>{row() * draw.randint(0, 2)}</thead><tbody>{body}</tbody></table>"
        return {"data": draw.choice([{"text/html": html}] * 5 + [{"image/png": "AAAA"}])}

    for _ in range(2):
        body = [
            (code(shown()), prose(said(), heads=draw.choice([None, "both"]))) for _ in range(40)
        ]
        told = found(answer=said() + "a", details=said(), warnings=[said(), said()])
        top = prose(said(), id="answer")
        ledger = ledger_of(top, *chain(*body), told, files=files, engine="claude", problem=said())
        assert Page(ledger, tmp_path).part("Method")
        assert docx.Document(io.BytesIO(report.written("docx", ledger, tmp_path))).tables
        assert len(sheets_of(ledger, tmp_path)) > 1
