"""What goes where, and that the report stays true to the run."""

from pathlib import Path

import pandas as pd
import pytest

from nbpilot_client.export.report.prose import for_a_reader
from nbpilot_client.store import versions
from nbpilot_client.store.journal import read_ledger
from nbpilot_client.store.work import Talk
from nbpilot_protocols.specs import Section
from report.ledgers import HOSTILE, Page, chart, checks, code, found, ledger_of, prose, sales, table
from studio.browsing import browsing, needs_axe, needs_chromium, serious_findings

FEW = "Only 12 rows of `store` have a date, which is few."
SUMMARY = f"""## Summary

The question was read as: the total of `revenue`.

It is $41,123 (from $39,000 to $43,000).

**How far to trust it**

- {FEW}

**What to do next**

- Collect more.
- Score new rows with `nbpilot predict`."""


def section(number, *steps):
    spec = {"kind": "query", "measures": [{"aggregate": "sum", "column": "revenue"}]}
    return Section(number=number, place=number, spec=spec, steps=list(steps))


def marked(*more, **settings):
    return ledger_of(
        prose(SUMMARY, "summary", id="summary"),
        prose("## The data", "load"),
        code(table(pd.DataFrame({"raw": ["first row"]})), step="load", part="data"),
        prose("It has 12 rows.", "load", part="data"),
        prose("## The totals"),
        prose("Rows are added up.", part="method"),
        prose("`totals` has them.", part="notebook"),
        code(chart(), table(pd.DataFrame({"working": [1]})), part="findings"),
        prose("Store 2210 leads.\n\nBars are totals.", part="answer", heads="chart"),
        code(chart(900), table(pd.DataFrame({HOSTILE: [1.5]})), part="findings"),
        prose("Margins differ.", part="findings", heads="both"),
        prose(f"**Note.** {FEW}"),
        checks("total == 3  # The totals add up to `revenue`.", "len(df) == 12"),
        *more,
        found("summary", section(1, "s", "summary"), answer="It is.", warnings=[FEW, "Mind you."]),
        **settings,
    )


def test_each_cell_goes_to_its_part_and_no_code_goes_anywhere(tmp_path):
    page = Page(marked(), tmp_path)
    assert page.top == (
        "Sales Asked: Why? Read as: the total of revenue. It is $41,123 (from $39,000 to $43,000). "
        "Store 2210 leads. Bars are totals. What could make it wrong "
        "Only 12 rows of store have a date, which is few. Mind you."
    )
    assert page.tree.xpath("//img/@alt") == ["Store 2210 leads.", "Margins differ."]
    assert page.part("Findings") == (
        f"Findings The totals Margins differ. {HOSTILE} 1.5 What to do next Collect more."
    )
    assert page.part("Data") == "Data It has 12 rows."
    assert "Rows are added up." in page.part("Method")
    assert "The totals add up to revenue. The step “s” passed 1 check" in page.part("Appendix")
    for absent in ("secret_code", "==", "first row", "working", "has them", "`"):
        assert absent not in page.text
    assert {link[1:] for link in page.tree.xpath("//nav//@href")} < {*page.tree.xpath("//@id")}


def test_every_warning_is_said_once_however_many_there_are(tmp_path):
    file = sales(tmp_path)
    many = [f"The figure of shop {n} rests on one row." for n in range(10)]
    noted = prose("Noted while reading:\n\n" + "\n".join(f"- {w}" for w in file.warnings), "load")
    page = Page(marked(noted, found(warnings=many), files=[file]), tmp_path)
    for warning in [*many, *map(for_a_reader, file.warnings), FEW.replace("`", ""), "Mind you."]:
        assert page.text.count(warning) == 1, warning
    assert page.risks[6:] == ["6 more follow, under “Further cautions”."]
    assert "was removed" in page.part("Data") and "reading:" not in page.text


def test_a_long_answer_goes_on_below_its_chart_and_its_risks(tmp_path):
    long = SUMMARY.replace("**How", "In detail:\n\n- " + "More. " * 100 + "\n\n⚠ Stale.\n\n**How")
    page = Page(
        ledger_of(
            prose(long, "summary", id="summary"),
            code(table(pd.DataFrame({"figures": [1]})), chart(), part="findings"),
            prose("It rises.", part="answer", heads="both"),
            found("summary", section(1, "s", "summary"), answer="It is."),
        ),
        tmp_path,
    )
    order = ["It is $41,123", "Stale", "It rises", "Only 12 rows", "In detail: More.", "figures"]
    assert sorted(order, key=page.top.index) == order


def test_the_columns_that_are_named_are_described_in_their_units(tmp_path):
    cell = code(source="df.groupby(['store', 'built'])['revenue'].sum()")
    page = Page(ledger_of(cell, files=[sales(tmp_path)], engine="claude"), tmp_path)
    assert page.of("//tbody") == (
        "store 007, 1500, 2210 0 built 1872 to 2010 0 revenue $80 to $9,000 0"
    )


def test_a_table_in_prose_keeps_its_alignment(tmp_path):
    written = prose("| Term | Interval | Note |\n|:--|--:|:--|\n| a | 0.41 to 0.80 | no |")
    page = Page(ledger_of(written), tmp_path)
    assert (page.of("//tbody//th"), page.of("//td[@class='number']")) == ("a", "0.41 to 0.80")


def test_several_analyses_each_have_their_own_chart_and_cautions(tmp_path):
    page = Page(
        ledger_of(
            prose(SUMMARY.replace(FEW, f"{FEW}\n- It is old."), "summary", id="summary"),
            prose(
                "---\n\nThe second.\n\n**How far to trust it**\n\n- It is old.",
                "summary-2",
                id="summary-2",
            ),
            code(chart(100), step="chart"),
            found("summary", section(1, "chart", "summary"), answer="It is."),
            code(chart(200), step="chart-2"),
            found("summary-2", section(2, "chart-2", "summary-2"), answer="2", warnings=["Hm."]),
        ),
        tmp_path,
    )
    first, second, both = page.tree.xpath("//section[@class='answer']")
    assert (first.xpath(".//@width"), second.xpath(".//@width")) == (["100"], ["200"])
    assert "Hm." in second.text_content() and "Only 12" in first.text_content()
    assert "It is old." in both.text_content() and page.text.count("It is old.") == 1


def test_unmarked_cells_of_claudes_are_sorted_by_where_they_stand(tmp_path):
    page = Page(
        ledger_of(
            prose("## Answer\n\nNorth.\n\nIt leads by very little.", id="answer"),
            code(table(pd.DataFrame({"raw": ["first row"]})), source="df.head()"),
            prose("Refunds count as nothing."),
            code(table(pd.DataFrame({"net": [5.5]}, ["North"]))),
            code(chart()),
            prose("North is ahead."),
            found(task={"kind": "question"}, answer="North.", details="It leads by very little."),
            files=[sales(tmp_path)],
            engine="claude",
        ),
        tmp_path,
    )
    assert page.of("//div[@class='lead']//figcaption") == "North is ahead."
    assert page.risks == ["It leads by very little."] and "holds codes" in page.part("Data")
    assert page.part("Findings") == "Findings net North 5.5"
    assert "Refunds count" in page.part("Method") and "first row" not in page.text
    assert "sales.csv holds 12 rows and 6 columns" in page.part("Data")


def test_code_that_is_put_in_later_does_not_take_a_charts_caption(tmp_path):
    cells = code(chart(100), part="findings"), code(chart(200)), prose("Old.", heads="chart")
    page = Page(ledger_of(*cells), tmp_path)
    assert page.tree.xpath("//figure[figcaption]//@width") == ["100"]
    assert page.tree.xpath("//figure[not(figcaption)]//@width") == ["200"]


def test_an_edit_marks_the_answer_and_the_captions(tmp_path):
    page = Page(marked(code(source="share = 0.4", original="share = 0.2")), tmp_path)
    assert page.of("//header").count("edited by hand (it now has share = 0.4)") == 1
    assert page.of("//div[@class='said']").startswith("⚠ May be out of date")
    assert page.of("//div[@class='lead']").startswith("⚠ May be out of date")
    assert page.of("//div[@class='lead']//figcaption") == "Store 2210 leads."


def test_a_run_that_stopped_says_why_and_shows_nothing_stale(tmp_path):
    cells = code(chart(), status="stale"), checks("n > 0  # It has rows.", passed=False)
    message = "The kernel died.\nGo on with: nbpilot resume /home/me/run"
    page = Page(ledger_of(*cells, status="failed", message=message), tmp_path)
    assert page.top == (
        "Failed Sales Asked: Why? This run did not complete. The kernel died. "
        "A check failed. In the step “s”, “It has rows” does not hold."
    )
    assert "0 of 1 check" in page.text and "<img" not in page.html


def test_a_score_is_never_rounded_across_its_goal(tmp_path):
    task = {"kind": "regression", "target": "revenue"}
    scored = found(answer="So.", task=task, metrics={"r2": 0.84996, "mape": 0.02886, "mae": 14.26})
    ledger = ledger_of(scored, files=[sales(tmp_path)], problem="R² >= 0.85", status="goal_not_met")
    page = Page(ledger, tmp_path)
    assert "Goal missed: R² >= 0.85." in page.top and "it is 0.84996." in page.top
    assert "MAPE 2.89% MAE $14.3" in page.of("//td | //th")


def test_only_the_follow_ups_that_led_to_this_version_are_told(tmp_path):
    def talk(message, draft):
        ledger.draft = draft
        version = versions.keep(ledger, message)
        ledger.talks.append(Talk(message=message, reply="", status="completed", version=version))

    ledger = marked()
    first = ledger.draft
    versions.keep(ledger, "The finished run")
    talk("leave out 007", marked(prose("Without.")).draft)
    assert "Asked: Why? Then: leave out 007 Read as" in Page(ledger, tmp_path).top
    talk("Restore version 1", first)
    talk("by month", marked(prose("Monthly.")).draft)
    assert "Asked: Why? Then: by month Read as" in Page(ledger, tmp_path).top


def test_a_run_of_the_first_release_has_a_report():
    folder = Path(__file__).parents[1] / "client" / "format_1"
    page = Page(read_ledger(folder), folder)
    assert page.of("//div[@class='said']") == "The mean fare is 39.80."
    assert "It is 39.8." in page.part("Findings") and "Ada" not in page.text


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("It is ambiguous. If that is wrong, give --decimal ','.", "It is ambiguous."),
        ("It has totals (if not, give --layout plain).", "It has totals."),
        ("Confirm it, or leave it out with `--exclude`.", "Confirm it."),
        ("It is `yes`; `--positive-class` sets it. So it is.", "It is `yes`. So it is."),
        ("`--split` chose it.", "the option “split” chose it."),
        ("It is odd. The label '--target' has 3 rows.", None),
    ],
)
def test_advice_on_what_to_type_is_left_out(message, shown):
    assert for_a_reader(message) == (shown or message)


@needs_chromium
@needs_axe
def test_the_page_is_accessible_and_fits_a_phone_and_a4(tmp_path):
    wide = pd.DataFrame({f"measurement_{n}": [n * 1e6 + 0.5] for n in range(18)}, ["x" * 90])
    more = code(table(wide), part="findings"), prose("Wide. " + "y" * 200, heads="table")
    ledger = marked(*more, code(source="a", original="b"), problem=HOSTILE, status="paused")
    (tmp_path / "report.html").write_text(Page(ledger, tmp_path).html, encoding="utf-8")
    with browsing((tmp_path / "report.html").as_uri()) as page:
        page.set_viewport_size({"width": 390, "height": 780})
        assert serious_findings(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        assert page.evaluate("window.pwned") is None
        page.emulate_media(media="print")
        page.set_viewport_size({"width": 673, "height": 1000})  # A4 within its margins
        assert page.evaluate("document.documentElement.scrollWidth") == 673
