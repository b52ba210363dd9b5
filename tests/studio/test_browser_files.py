"""In a real browser: the user sees how a file is read, and overrules the reader."""

import io
import sqlite3
from contextlib import closing

import pandas as pd
from playwright.sync_api import expect

from studio.browsing import browsing, button, file, needs_axe, needs_chromium, serious_findings
from studio.driving import studio_on
from support.runs import journal_of

pytestmark = [needs_chromium, needs_axe]

SALES = "Export;May\nměsto;sold;zip;revenue\nPlzeň;01/02/2024;301;5\nBrno;03/02/2024;602;70\n"


def choose(page, label, value):
    field = page.locator("#preview").get_by_label(label, exact=True)
    field.fill(value)
    field.press("Enter")


def answer_to(page, question):
    page.get_by_label("Your question").fill(question)
    button(page, "Start").click()
    button(page, "Run").click()
    expect(page.locator("#status")).to_have_text("Completed")
    with page.expect_download() as download:
        page.get_by_role("button", name="results/answer.csv").click()
    return pd.read_csv(download.value.path())


def test_a_text_file_is_read_as_the_user_says_also_after_a_refusal(tmp_path):
    with studio_on(tmp_path) as studio, browsing(studio.link()) as page:
        preview, refusal = page.locator("#preview"), page.locator("#refusal")
        page.set_input_files("#files", file("sales.csv", SALES.encode("cp1250")))
        expect(page.get_by_placeholder("found: ;")).to_be_visible()
        expect(preview).to_contain_text("set “Date format” of sold")

        choose(page, "Encoding", "utf-8")
        expect(refusal).to_contain_text("“Encoding”")
        expect(page.locator("#lines")).to_contain_text(" 1  Export;May")
        assert "/tmp" not in preview.inner_text() and serious_findings(page) == []
        choose(page, "Encoding", "cp1250")
        choose(page, "Separator", "|")
        expect(refusal).to_contain_text("“Separator” '|'")
        choose(page, "Separator", ";")
        choose(page, "Header row", "3")
        expect(preview.locator("th > span").first).to_have_text("Plzeň")
        choose(page, "Header row", "2")
        expect(preview.locator("th > span")).to_have_text(["město", "sold", "zip", "revenue"])

        choose(page, "Date format of sold", "%Y")
        expect(refusal).to_contain_text("sold")
        choose(page, "Date format of sold", "%m/%d/%Y")
        expect(preview).to_contain_text("2024-03-02")
        page.get_by_label("Kind of zip").select_option("category")
        page.set_viewport_size({"width": 390, "height": 780})
        page.reload()
        expect(page.get_by_label("Kind of zip")).to_have_value("category")
        assert serious_findings(page) == []
        assert page.evaluate("() => document.querySelector('#center').scrollWidth") == 390
        page.set_viewport_size({"width": 1280, "height": 780})
        assert answer_to(page, "total revenue in March 2024").iloc[0, -1] == 70

        button(page, "Start again with this data").click()
        expect(page.get_by_label("Date format of sold")).to_have_value("%m/%d/%Y")
    [run] = tmp_path.iterdir()
    assert journal_of(run, "started")[0]["read_as"] == {
        "separator": ";",
        "encoding": "cp1250",
        "header_row": 2,
        "kinds": {"zip": "category"},
        "date_formats": {"sold": "%m/%d/%Y"},
    }


def test_sheets_and_tables_are_picked_and_a_statistics_file_is_taken(tmp_path):
    parts = {
        "orders": pd.DataFrame({"region": [*"abab"], "amount": [1, 2, 3, 4]}),
        "refunds": pd.DataFrame({"reason": [*"xyz"], "amount": [100, 200, 300]}),
    }
    workbook, stata = io.BytesIO(), io.BytesIO()
    with pd.ExcelWriter(workbook) as writer, closing(sqlite3.connect(tmp_path / "shop.db")) as db:
        for name, table in parts.items():
            table.to_excel(writer, sheet_name=name, index=False)
            table.to_sql(name, db, index=False)
    parts["orders"].to_stata(stata, write_index=False)
    with studio_on(tmp_path / "runs") as studio, browsing(studio.link()) as page:
        columns = page.locator("#preview th > span")
        page.set_input_files("#files", file("survey.dta", stata.getvalue()))
        expect(columns).to_have_text(["region", "amount"])
        button(page, "Remove survey.dta").click()

        page.set_input_files("#files", file("book.xlsx", workbook.getvalue()))
        page.get_by_label("Sheet orders", exact=True).uncheck()
        page.get_by_label("Sheet refunds", exact=True).check()
        expect(columns).to_have_text(["reason", "amount"])
        assert answer_to(page, "total amount").iloc[0, -1] == 600

        page.get_by_role("link", name="New analysis").click()
        page.set_input_files("#files", tmp_path / "shop.db")
        expect(page.locator("#unchosen")).to_contain_text("Tick")
        assert serious_findings(page) == []
        page.get_by_label("Table orders").check()
        expect(columns).to_have_text(["region", "amount"])
        assert answer_to(page, "total amount").iloc[0, -1] == 10
        assert str(tmp_path) not in page.locator("body").inner_text()
        button(page, "Start again with this data").click()
        expect(page.locator("#chosen")).to_contain_text("shop.db")
        expect(page.get_by_label("Table orders")).to_be_checked()
