"""Finished runs made by hand, which need no kernel."""

import base64
import io

import lxml.html
import pandas as pd
from PIL import Image

from nbpilot_client.export import report
from nbpilot_client.intake import profile_file
from nbpilot_client.store.cells import Cell, Draft
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.records import Ended, Setup, Started
from nbpilot_protocols.actions import Report
from nbpilot_protocols.goals import read_goals
from nbpilot_protocols.request import Run
from nbpilot_protocols.result import Criterion, Findings

HOSTILE = '<img src=x onerror="window.pwned=1">'
SALES = pd.DataFrame(
    {
        "store": ["007", "1500", "2210"] * 4,
        "branch": [10234, 10235, 20111] * 4,
        "version": ["1.10", "1.1", "x"] * 4,
        "built": [1872, 1999, 2010] * 4,
        "revenue": ["$1,200.50", "$80.00", "$9,000.25"] * 4,
        "margin": ["12%", "9.5%", "30%"] * 4,
    }
)


def sales(folder):
    SALES.to_csv(folder / "sales.csv", index=False)
    return profile_file(folder / "sales.csv")


def ledger_of(*cells, files=(), engine="builtin", problem="Why?", status="completed", message=""):
    run = Run(problem=problem, files=list(files), goals=read_goals(problem))
    ledger = Ledger(Started(run=run, engine=engine, setup=Setup(), inputs={}))
    ledger.draft = Draft("Sales", [c.replace(id=c.id or f"c{n}") for n, c in enumerate(cells)])
    ledger.ended = Ended(status=status, message=message)
    return ledger


def prose(source, step="s", id="", **more):
    return Cell(id=id, kind="markdown", source=source, step=step, **more)


def code(*outputs, step="s", source="secret_code()", **more):
    return Cell(id="", kind="code", source=source, step=step, outputs=list(outputs), **more)


def checks(*criteria, step="s", passed=True):
    made = [Criterion(step=step, expression=each, passed=passed) for each in criteria]
    return Cell(id="", kind="checks", step=step, criteria=made)


def found(step="s", section=None, **findings):
    report = Report(answer=findings.get("answer"), section=section)
    return Cell(id="", kind="report", step=step, report=report, findings=Findings(**findings))


def chart(width=650, height=350):
    content = io.BytesIO()
    Image.new("RGB", (width, height), "grey").save(content, "PNG")
    png = base64.b64encode(content.getvalue()).decode()
    return {"output_type": "display_data", "data": {"image/png": png}}


def table(frame):
    return {"output_type": "execute_result", "data": {"text/html": frame._repr_html_()}}


class Page:
    def __init__(self, ledger, folder):
        self.html = report.written("html", ledger, folder).decode()
        self.tree = lxml.html.fromstring(self.html)
        self.text = self.of("//main")

    def of(self, path):
        return " ".join(" ".join(each.text_content() for each in self.tree.xpath(path)).split())

    def part(self, title):
        return self.of(f"//article/section[h2='{title}']")

    @property
    def top(self):
        return self.of("//header | //section[@class='answer']")

    @property
    def risks(self):
        return [each.text_content() for each in self.tree.xpath("//div[@class='risks']//li")]
