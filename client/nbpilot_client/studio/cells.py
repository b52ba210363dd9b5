"""The cells of the live notebook. Only HTML from `export.html`, which trusts nothing, gets out."""

import hashlib
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import orjson

from nbpilot_client.export.html import code_html, markdown_html, output_html
from nbpilot_client.runner.decisions import Decision
from nbpilot_client.store.cells import Cell
from nbpilot_client.store.edits import origin_of
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.outdated import marked_prose
from nbpilot_client.studio.job import Job
from nbpilot_client.studio.wording import on_the_page
from nbpilot_protocols.criteria import expression_of, sentence_of
from nbpilot_protocols.feedback import Failure

Json = dict[str, Any]


class Shown(NamedTuple):
    cell: Cell
    status: str  # the cell's own, or "running" or "pending"
    file: str | None = None  # its name among the virtual files, if the user may change it
    marked: str | None = None  # its source, with a mark that says why it may be out of date
    failure: Failure | None = None  # why the user's edit was handed back

    @property
    def key(self) -> str:
        """Changes with what is shown, so the page fetches each plot only once."""
        cell = self.cell
        checks = [check.model_dump() for check in cell.criteria]
        text = [cell.source, cell.original, self.marked]
        content = [cell.id, cell.step, self.status, text, cell.outputs, checks, self.failure]
        return hashlib.sha256(orjson.dumps(content, default=str)).hexdigest()[:12]

    def outline(self) -> Json:
        place = self.cell.model_dump(include={"id", "kind", "step"})
        state = {"status": self.status, "file": self.file, "key": self.key}
        return place | state | {"original": self.cell.original, "outdated": bool(self.marked)}

    def content(self) -> Json:
        cell = self.cell
        if cell.kind == "checks":
            return {"criteria": [c.model_dump() | worded(c.expression) for c in cell.criteria]}
        failure = self.failure and self.failure.model_dump(include={"name", "message", "traceback"})
        if cell.kind == "code":
            outputs = (_without_styles(output_html(output)) for output in cell.outputs)
            return {"html": str(code_html(cell.source)) + "".join(outputs), "failure": failure}
        # A value that the kernel has yet to fill in.
        text = re.sub(r"\{\{.*?\}\}", "…", cell.source) if self.status == "pending" else cell.source
        return {"html": prose_html(self.marked or text), "failure": failure}


def shown_cells(ledger: Ledger, decision: Decision | None, job: Job | None) -> Iterator[Shown]:
    """The notebook, then the cells that await a decision, then those gone back over."""
    marked = marked_prose(ledger)
    for cell in ledger.draft.cells.values():
        if job and job.running and job.running.id == cell.id and cell.status != "ran":
            yield Shown(cell.replace(outputs=job.outputs.collected()), "running")
        elif cell.kind == "code" or (cell.kind != "report" and cell.status != "new"):
            is_editable = cell.kind == "markdown" or origin_of(ledger, cell.id)
            file = _file_name(cell) if is_editable else None
            yield Shown(cell, cell.status, file, marked.get(cell.id))
    step = ledger.current_step
    for pending in decision.cells if decision else []:
        cell = Cell(**pending.model_dump(exclude={"failure"}), step=step.id if step else "")
        if pending.failure and (setback := ledger.behavior.setback) and setback.attempt:
            printed = [output for output in setback.attempt.outputs if "ename" not in output]
            cell = cell.replace(outputs=printed)
        file = None if ledger.looks else _file_name(cell)
        yield Shown(cell, "pending", file, failure=pending.failure)
    # After going back twice, the same cell can be there twice.
    stale = (Shown(cell, "stale") for cell in ledger.stale if cell.kind != "report")
    yield from {shown.key: shown for shown in stale}.values()


def worded(criterion: str) -> Json:
    return {"expression": expression_of(criterion), "sentence": sentence_of(criterion)}


def prose_html(source: str) -> str:
    return _without_styles(markdown_html(on_the_page(source)))


def _without_styles(html: str) -> str:
    """The page's policy allows no inline style, which is how markdown tables are aligned."""
    return re.sub(r'<(t[dh]) style="text-align:(\w+)">', r'<\1 class="\2">', html)


def _file_name(cell: Cell) -> str:
    return f"{cell.id}.{'py' if cell.kind == 'code' else 'md'}"
