"""The page in a real Chromium, and what tests do to it."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PATIENCE_MS = 180_000
AXE = Path(os.environ.get("NBPILOT_AI_SDK", "")) / "node_modules" / "axe-core" / "axe.min.js"

needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on the PATH")


@contextmanager
def browsing(address):
    """Within one test: while Playwright lives, no other event loop can run in its thread."""
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_context().new_page()
        page.set_default_timeout(PATIENCE_MS)
        faults = []
        page.on("pageerror", lambda error: faults.append(error))
        page.on(
            "console", lambda said: "Content Security" in said.text and faults.append(said.text)
        )
        page.goto(address)
        yield page
    assert faults == []


def decide(page, choose):
    """Makes a choice, and waits for the next decision."""
    id = page.locator(".awaited").get_attribute("data-decision")
    choose()
    expect(page.locator(f"fieldset:enabled .awaited:not([data-decision='{id}'])")).to_be_visible()


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


needs_axe = pytest.mark.skipif(not AXE.is_file(), reason="NBPILOT_AI_SDK has no axe-core")


def serious_findings(page):
    """Of axe, on the page as it stands."""
    if not page.evaluate("() => 'axe' in window"):
        page.evaluate(AXE.read_text(encoding="utf-8"))
    found = page.evaluate("() => axe.run({resultTypes: ['violations'], preload: false})")
    return [
        (each["id"], [node["target"] for node in each["nodes"]][:5])
        for each in found["violations"]
        if each["impact"] in ("serious", "critical")
    ]


def file(name, content):
    content = content.encode() if isinstance(content, str) else content
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def exported(page, label):
    button(page, "Export").click()
    with page.expect_download() as download:
        page.locator("#exports").get_by_text(label).click()
    return download.value.path()
