"""The whole job in a real browser: rewording, rerunning, and keeping the list of runs."""

import re

from playwright.sync_api import expect

from studio.browsing import browsing, button, file, needs_axe, needs_chromium, serious_findings
from studio.driving import TOKEN, studio_on

pytestmark = [needs_chromium, needs_axe]

SALES = {"name": "sales.csv", "content": "region,revenue\nnorth,1\nnorth,2\nsouth,40\n"}


def test_a_question_is_reworded_and_its_run_rerun_renamed_found_and_deleted(tmp_path):
    with studio_on(tmp_path) as studio:
        unread = studio.start(problem="make it better", files=[SALES])
        with browsing(studio.link(unread)) as page:
            expect(page.locator("#dock")).to_contain_text("could not read")
            assert not re.search(r"--[a-z]|nbpilot [a-z]|/tmp", page.locator("body").inner_text())
            button(page, "Reword the question").click()
            expect(page.get_by_label("Your question")).to_have_value("make it better")
            page.get_by_label("Your question").fill("total revenue")
            page.reload()
            expect(page.locator("#preview")).to_contain_text("sales.csv: 3 rows, 2 columns")
            button(page, "Start").click()
            button(page, "Run").click()
            first = page.locator("#runs li", has_text=re.compile(r"\b43\b"))
            expect(first).to_contain_text("sales.csv")

            button(page, "Rerun on new data").click()
            page.get_by_label("In place of sales.csv").set_input_files(
                file("may.csv", "a,b\n1,2\n")
            )
            button(page, "Rerun").click()
            expect(page.locator("#rerun .error")).to_contain_text("has no column 'revenue'")
            assert serious_findings(page) == []
            may = file("may.csv", SALES["content"] + "south,700\n")
            page.get_by_label("In place of sales.csv").set_input_files(may)
            button(page, "Rerun").click()
            expect(page.locator(".findings")).to_contain_text("Rows in may.csv: 4, was 3")

            button(page, "Rename").click()
            page.get_by_label("Name", exact=True).fill("Board <b>pack</b>")
            button(page, "Save the name").click()
            expect(page.locator("#summary h1")).to_have_text("Board <b>pack</b>")
            for words in ("board", "MAY.csv", "743"):
                page.get_by_label("Find a run").fill(words)
                expect(page.locator("#runs a > span")).to_have_text(["Board <b>pack</b>"])
            page.get_by_label("Find a run").fill("")
            assert serious_findings(page) == []

            other = page.context.new_page()
            other.goto(f"{page.url}&token={TOKEN}")
            expect(other.locator("#status")).to_have_text("Completed")
            button(page, "Delete").click()
            button(page, "Keep it").click()
            button(page, "Delete").click()
            button(page, "Delete the run").click()
            expect(other.locator("#toast")).to_contain_text("deleted")

            page.set_viewport_size({"width": 390, "height": 780})
            button(page, "Runs").click()
            page.locator("#runs a", has_text="make it better").click()
            button(page, "Cancel the run").click()
            expect(page.locator("#status")).to_have_text("Cancelled")
            assert serious_findings(page) == []
    with studio_on(tmp_path) as studio:
        listed = studio.http.get("/api/sessions").json()["sessions"]
    assert [run["status"] for run in listed] == ["cancelled", "completed"]
    assert len(list(tmp_path.iterdir())) == 2
