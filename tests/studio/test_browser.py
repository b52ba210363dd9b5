"""The page in a real Chromium."""

import io
import json
import random
import re
import zipfile

import nbformat
import pandas as pd
from playwright.sync_api import expect

from studio.browsing import browsing, button, decide, exported, file, needs_chromium
from studio.driving import HOSTILE, TOKEN, planned_by, studio_on, three_steps
from support.runs import journal_of

pytestmark = needs_chromium


def sales():
    """`paid` gives `price` away, so the engine has a judgement to offer."""
    rng = random.Random(0)
    sizes = [rng.uniform(1, 9) for _ in range(120)]
    prices = [3 * size + rng.gauss(0, 3) for size in sizes]
    rows = (f"{s:.2f},{1.2 * p:.3f},{p:.2f}" for s, p in zip(sizes, prices, strict=True))
    return "\n".join([f"{HOSTILE},paid,price", *rows]).encode()


def test_from_an_upload_to_a_downloaded_notebook(tmp_path):
    with studio_on(tmp_path / "runs") as studio, browsing(f"{studio.url}/#token={TOKEN}") as page:
        assert TOKEN not in page.url
        upload = {"name": "sales.csv", "mimeType": "text/csv", "buffer": sales()}
        page.set_input_files("#files", upload)
        page.get_by_label("Your question").fill("Predict price")
        page.get_by_text("Options").click()
        page.get_by_label("Time budget").fill("5")
        page.get_by_label("Ask me before each step runs").check()
        button(page, "Start").click()
        expect(page.locator("#read-as")).to_contain_text("price")
        button(page, "Run").click()

        button(page, "Edit").click()
        editor = page.get_by_label("Cell source")
        editor.fill(editor.input_value() + "\nprint('edited', 6 * 7)")
        decide(page, lambda: editor.press("Control+Enter"))
        while "test_size=0.2" not in "".join(page.locator(".pending").all_inner_texts()):
            decide(page, lambda: page.keyboard.press("a"))
        button(page, "Edit").click()
        editor.fill(editor.input_value().replace("test_size=0.2", "test_size=0.4"))
        decide(page, button(page, "Save").click)
        decide(page, button(page, "Accept and run").click)
        expect(page.locator(".outdated", has_text="random fifth")).to_contain_text("out of date")
        while not page.locator(".option").count():
            decide(page, lambda: page.keyboard.press("a"))
        other = page.locator(".option[aria-pressed=false]").first
        picked = other.locator("b").inner_text()
        decide(page, other.click)

        page.reload()
        expect(page.locator(".option[aria-pressed=true] b")).to_have_text(picked)
        expect(page.locator("#notebook")).to_contain_text("edited 42")
        decide(page, button(page, "Accept and run").click)
        button(page, "Go back").click()
        decide(page, button(page, "Redo from there").click)
        expect(page.locator(".cell.stale").first).to_be_attached()

        button(page, "Continue unattended").click()
        expect(page.locator("#status")).to_have_text("Running")
        page.reload()
        expect(page.locator("#status")).to_have_text("Completed")
        expect(page.locator(".findings")).to_contain_text("acceptance checks passed")
        expect(page.locator(".cell.stale")).to_have_count(0)
        expect(page.locator("img.plot").first).to_be_attached()

        expect(page.locator(".outdated", has_text="Learned from")).to_contain_text("(48 rows)")
        expect(page.locator(".findings")).to_contain_text("test_size=0.4")
        assert not re.search(r"(?<!\w)--[a-z]|nbpilot predict|/runs/", page.inner_text("body"))

        button(page, "Apply the model").click()
        page.get_by_label("New rows").set_input_files(file("other.csv", "a,b\n1,2\n"))
        button(page, "Predict").click()
        expect(page.locator("#apply .error")).to_contain_text("Cannot read other.csv: it lacks")
        page.get_by_label("New rows").set_input_files(file("new.csv", sales()))
        button(page, "Predict").click()
        with page.expect_download() as download:
            button(page, "Download the predictions").click()
        predicted = pd.read_csv(download.value.path())["prediction"]
        assert predicted.corr(pd.read_csv(io.BytesIO(sales()))["price"]) > 0.8
        page.keyboard.press("Escape")

        page.locator("#notebook .term", has_text="RMSE").first.click()
        expect(page.locator("#pages")).to_contain_text("root mean squared error")
        page.keyboard.press("Escape")

        zipfile.ZipFile(exported(page, "Notebook")).extractall(tmp_path)
        (tmp_path / "report.html").write_bytes(exported(page, "Report").read_bytes())
        expect(page.locator("#outline")).to_contain_text(HOSTILE)
        shows_the_column_as_text(page)
        page.goto((tmp_path / "report.html").as_uri())
        shows_the_column_as_text(page)

    [run] = (tmp_path / "runs").iterdir()
    notebook = nbformat.read(tmp_path / "notebook.ipynb", 4)
    assert notebook == nbformat.read(run / "notebook.ipynb", 4)
    assert any("print('edited', 6 * 7)" in cell.source for cell in notebook.cells)
    actions = [record["action"] for record in journal_of(run, "decided")]
    assert [a for a in actions if a != "accept"] == [
        "edit",
        "edit",
        "select_candidate",
        "reset",
        "continue",
    ]


def test_a_reading_is_corrected_in_the_form_and_its_table_downloaded(tmp_path):
    rows = [f"{HOSTILE},region,revenue", "a,north,1.5", "b,north,2", "a,south,4", "b,007,8.5"]
    upload = {"name": "sales.csv", "mimeType": "text/csv", "buffer": "\n".join(rows).encode()}
    with studio_on(tmp_path / "runs") as studio, browsing(f"{studio.url}/#token={TOKEN}") as page:
        page.set_input_files("#files", upload)
        page.get_by_label("Your question").fill("total revenue by region, blorped")
        button(page, "Start").click()
        expect(page.locator("#read-as mark")).to_contain_text("blorped")
        page.get_by_label("Your question").fill("total revenue by region")
        button(page, "Start").click()
        expect(button(page, "Run")).to_be_visible()
        assert not list((tmp_path / "runs").glob("*"))

        page.get_by_text("Correct it").click()
        offered = page.locator("#specs > datalist option").evaluate_all(
            "os => os.map(o => o.value)"
        )
        assert offered == [HOSTILE, "region", "revenue"]
        page.get_by_role("group", name="By 1").get_by_label("Column", exact=True).fill(HOSTILE)
        page.get_by_label("Add to Analysis 1").select_option("where")
        condition = page.get_by_role("group", name="Where 1")
        condition.get_by_label("Column", exact=True).fill("region")
        button(page, "Check the changes").click()
        expect(condition.locator("> .error")).to_contain_text("takes one value")
        condition.get_by_label("Add to Where 1").select_option("op")
        condition.get_by_label("Op", exact=True).select_option("in")
        condition.get_by_label("Add to Where 1").select_option("value")
        condition.get_by_label("Kind of Value").select_option("list")
        for number, value in enumerate(["north", "007"], 1):
            button(page, f"+ Value {number}").click()
            condition.get_by_label(f"Value {number}", exact=True).fill(value)
        button(page, "Check the changes").click()
        expect(page.locator("#read-as")).to_contain_text(HOSTILE)
        button(page, "Run").click()

        expect(page.locator("#status")).to_have_text("Completed")
        with page.expect_download() as download:
            page.get_by_role("button", name="results/answer.csv").click()
        assert download.value.suggested_filename == "answer.csv"
        answer = pd.read_csv(download.value.path())
        assert dict(answer.iloc[:, :2].to_numpy()) == {"a": 1.5, "b": 10.5}
        shows_the_column_as_text(page)


def test_an_analysis_asks_its_question_and_a_reference_is_set_in_the_form(tmp_path):
    rows = [f"{'abc'[n % 3]},{n % 7},{n % 3 + n % 5}" for n in range(60)]
    text = "\n".join(["plan,age,spend", *rows])
    upload = {"name": "plans.csv", "mimeType": "text/csv", "buffer": text.encode()}
    with studio_on(tmp_path / "runs") as studio, browsing(f"{studio.url}/#token={TOKEN}") as page:
        page.set_input_files("#files", upload)
        page.get_by_label("Your question").fill("effect of plan on spend")
        button(page, "Start").click()
        page.locator("#read-as .options").get_by_role("button", name="age").click()
        expect(page.locator("#read-as")).to_contain_text("Read as")
        expect(page.locator("#read-as")).to_contain_text("age")

        page.get_by_label("Your question").fill("regress spend on plan")
        button(page, "Start").click()
        expect(page.locator("#read-as")).to_contain_text("regression")
        page.get_by_text("Correct it").click()
        page.get_by_label("Add to Analysis 1").select_option("reference")
        page.get_by_label("Add to Reference").fill("plan")
        page.get_by_label("Add to Reference").press("Tab")
        page.get_by_role("group", name="Reference").get_by_label("plan", exact=True).fill("c")
        button(page, "Check the changes").click()
        button(page, "Run").click()
        expect(page.locator("#status")).to_have_text("Completed")
    [result] = (tmp_path / "runs").glob("*/result.json")
    names = [each["name"] for each in json.loads(result.read_text())["estimates"]]
    assert names[:2] == ["plan[a]", "plan[b]"]


def shows_the_column_as_text(page):
    expect(page.locator("th, code", has_text=HOSTILE).first).to_be_attached()
    assert page.locator("img[src=x]").count() == 0
    assert page.evaluate("() => window.pwned") is None


def test_a_narrow_window_with_no_token_and_no_event_stream(tmp_path):
    with planned_by(three_steps()), studio_on(tmp_path) as studio:
        id = studio.start(problem=HOSTILE, hitl_enabled=True)
        with browsing(f"{studio.url}/#run={id}") as page:
            page.set_viewport_size({"width": 390, "height": 780})
            page.route("**/events", lambda route: route.abort())
            page.get_by_label("Link or token").fill(f"{studio.url}/#token={TOKEN}")
            button(page, "Unlock").click()
            expect(page.locator(".question")).to_have_text(HOSTILE)
            expect(page.locator("#dock .buttons button")).to_have_text(
                [
                    re.compile(f"^{n}")
                    for n in ("Acc", "Edit", "Reg", "Skip", "Var", "Cont", "Pause", "Cancel")
                ]
            )
            assert page.evaluate("() => document.documentElement.scrollWidth") == 390

            # What is typed outlives a decision that was taken elsewhere, and is not applied to it.
            button(page, "Edit").click()
            page.get_by_label("Cell source").fill("x = 5")
            button(page, "Accept and run").click()
            expect(page.locator("#toast")).to_have_text("Save or cancel your edit first.")
            decide(page, lambda: studio.act(id, "accept"))
            button(page, "Save").click()
            expect(page.locator(".editor .error")).to_contain_text("moved on")
            expect(page.get_by_label("Cell source")).to_have_value("x = 5")
            button(page, "Cancel").click()

            button(page, "Continue unattended").click()
            expect(page.locator("#status")).to_have_text("Completed")
            expect(page.locator("#notebook")).to_contain_text("z is 20")
            button(page, "Messages").click()
            expect(page.locator(".message.ended")).to_be_visible()
            expect(page.locator("#notebook")).to_be_hidden()
