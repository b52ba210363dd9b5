"""Steering in a real browser loses nothing: not to an error, a reload, a restart or another tab."""

from playwright.sync_api import expect

from studio.browsing import browsing, button, decide, needs_axe, needs_chromium, serious_findings
from studio.driving import planned_by, studio_command, studio_on, three_steps
from support.runs import notebook_in, result_in, shown

pytestmark = [needs_chromium, needs_axe]


def test_an_edit_outlives_its_error_a_reload_leaving_the_run_and_a_restart(tmp_path):
    with planned_by(three_steps()), browsing("about:blank") as page:
        editor = page.get_by_label("Cell source")
        with studio_on(tmp_path) as studio:
            id = studio.start(hitl_enabled=True)
            page.goto(studio.link(id))
            button(page, "Edit").click()
            editor.fill("print('before')\nprint(trian.shape)")
            page.reload()
            expect(editor).to_have_value("print('before')\nprint(trian.shape)")
            page.get_by_role("link", name="New analysis").click()
            expect(editor).to_be_hidden()
            page.locator("#runs a").click()
            decide(page, button(page, "Save").click)
            decide(page, button(page, "Accept and run").click)

            failed = page.locator(".cell.pending:has(.setback)")
            expect(failed.locator(".code")).to_contain_text("print(trian.shape)")
            expect(failed.locator(".text")).to_have_text("before")
            expect(failed.locator(".error")).to_have_text("NameError: name 'trian' is not defined")
            expect(page.locator("#status")).to_have_text("Waiting for you")
            button(page, "Edit").click()
            editor.fill("x = 7")
            assert serious_findings(page) == []

        with studio_command(tmp_path, port=studio.url.rpartition(":")[2]) as (_, studio):
            page.get_by_label("Link or token").fill(studio.link())
            button(page, "Unlock").click()
            page.reload()
            expect(failed.locator(".error").last).to_contain_text("trian")
            expect(editor).to_have_value("x = 7")
            decide(page, button(page, "Save").click)
            expect(page.locator(".setback")).to_have_count(0)
            button(page, "Continue unattended").click()
            expect(page.locator("#status")).to_have_text("Completed")
            expect(page.locator(".outdated")).to_contain_text("May be out of date")
            page.get_by_label("Switch between light and dark").click()
            assert serious_findings(page) == []

            button(page, "Undo my edit and redo from here").click()
            expect(page.locator("#notebook")).to_contain_text("z is 20")
            expect(page.locator("#status")).to_have_text("Completed")
            expect(page.locator(".outdated, .editor")).to_have_count(0)
    assert result_in(tmp_path / id)["warnings"] == []


def test_versions_are_told_apart_and_restored_and_a_stale_tab_changes_nothing(tmp_path):
    with planned_by(three_steps()), studio_on(tmp_path) as studio:
        id = studio.start(hitl_enabled=True)
        studio.settled(id)
        studio.act(id, "accept")
        studio.act(id, "accept")
        with browsing(studio.link(id)) as page:
            stale = page.context.new_page()
            stale.goto(studio.link(id))
            stale.get_by_label("Edit this code").first.click()
            stale.get_by_label("Cell source").fill("x = 100")
            polling = lambda url: url.endswith("/events") or "?after=" in url  # noqa: E731
            stale.route(polling, lambda route: route.abort())

            page.get_by_label("Edit this code").first.click()
            page.get_by_label("Cell source").fill("x = 2")
            decide(page, button(page, "Save and redo from here").click)
            button(stale, "Save and redo from here").click()
            expect(stale.locator(".editor .error")).to_contain_text("changed since you began")
            button(stale, "Accept and run").click()
            expect(stale.locator("#toast")).to_contain_text("moved on")
            stale.unroute(polling)
            expect(stale.locator("#strays textarea")).to_have_value("x = 100")

            decide(page, button(page, "Accept and run").click)
            button(page, "Go back").click()
            decide(page, button(page, "Redo from there").click)
            expect(page.locator(".version .download")).to_have_text(
                ["1. At step 3, before editing “one”", "2. At step 3, before going back to “two”"]
            )
            assert serious_findings(page) == []
            decide(page, button(page, "Restore version 2").click)
            expect(page.locator(".awaited h2")).to_have_text("three")
            expect(page.locator("#notebook .ran", has_text="y is 3")).to_be_visible()
            decide(page, button(page, "Restore version 1").click)

            button(page, "Cancel the run").click()
            expect(stale.locator("#status")).to_have_text("Cancelled")
            button(page, "Resume").click()
            button(page, "Continue unattended").click()
            expect(page.locator("#status")).to_have_text("Completed")
    assert shown(notebook_in(tmp_path / id)) == ["", "y is 2\n", "z is 20\n"]
