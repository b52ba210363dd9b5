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
from nbpilot_client.studio.job import Job

Json = dict[str, Any]


class Shown(NamedTuple):
    cell: Cell
    status: str  # the cell's own, or "running" or "pending"
    file: str | None = None  # its name among the virtual files, if the user may change it

    @property
    def key(self) -> str:
        """Changes with what is shown, so the page fetches each plot only once."""
        cell = self.cell
        checks = [check.model_dump() for check in cell.criteria]
        content = [cell.id, cell.step, self.status, cell.source, cell.outputs, checks]
        return hashlib.sha256(orjson.dumps(content, default=str)).hexdigest()[:12]

    def outline(self) -> Json:
        place = self.cell.model_dump(include={"id", "kind", "step"})
        return place | {"status": self.status, "file": self.file, "key": self.key}

    def content(self) -> Json:
        cell = self.cell
        if cell.kind == "checks":
            return {"criteria": [check.model_dump() for check in cell.criteria]}
        if cell.kind == "code":
            outputs = (_without_styles(output_html(output)) for output in cell.outputs)
            return {"html": str(code_html(cell.source)) + "".join(outputs)}
        # A value that the kernel has yet to fill in.
        text = re.sub(r"\{\{.*?\}\}", "…", cell.source) if self.status == "pending" else cell.source
        return {"html": prose_html(text)}


def shown_cells(ledger: Ledger, decision: Decision | None, job: Job | None) -> Iterator[Shown]:
    """The notebook, then the cells that await a decision, then those gone back over."""
    for cell in ledger.draft.cells.values():
        if job and job.running and job.running.id == cell.id and cell.status != "ran":
            yield Shown(cell.replace(outputs=job.outputs.collected()), "running")
        elif cell.kind == "code" or (cell.kind != "report" and cell.status != "new"):
            is_editable = cell.kind == "markdown" or origin_of(ledger, cell.id)
            yield Shown(cell, cell.status, _file_name(cell) if is_editable else None)
    step = ledger.current_step
    for pending in decision.cells if decision else []:
        cell = Cell(**pending.model_dump(), step=step.id if step else "")
        yield Shown(cell, "pending", None if ledger.looks else _file_name(cell))
    # After going back twice, the same cell can be there twice.
    stale = (Shown(cell, "stale") for cell in ledger.stale if cell.kind != "report")
    yield from {shown.key: shown for shown in stale}.values()


def prose_html(source: str) -> str:
    return _without_styles(markdown_html(source))


def _without_styles(html: str) -> str:
    """The page's policy allows no inline style, which is how markdown tables are aligned."""
    return re.sub(r'<(t[dh]) style="text-align:(\w+)">', r'<\1 class="\2">', html)


def _file_name(cell: Cell) -> str:
    return f"{cell.id}.{'py' if cell.kind == 'code' else 'md'}"
