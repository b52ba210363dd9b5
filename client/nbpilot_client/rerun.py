"""Runs a finished notebook again on other data, with no planner and no model."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nbpilot_client.errors import InputError
from nbpilot_client.recount import recounted
from nbpilot_client.runner.inputs import Data
from nbpilot_client.runner.session import Session
from nbpilot_client.store.cells import Cell
from nbpilot_client.store.journal import finished_ledger
from nbpilot_client.store.records import Adopted
from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Report
from nbpilot_protocols.numbers import typed_numbers
from nbpilot_protocols.profile import FileProfile
from nbpilot_protocols.request import Run
from nbpilot_protocols.result import Result, Usage

# Stored runs are searched for these, so that a second rerun marks nothing twice.
STALE = "**⚠ Stale:** the numbers typed in this text are from the earlier data"
STALE_NOTE = "typed numbers are from the earlier data"
_CAUTION = (
    "This notebook was written for earlier data. Its figures are new, but its choices and its "
    "wording, such as “rises” or “strong”, were not revised."
)


async def rerun(
    session: Session, source: Path, data: Sequence[Data], out: Path, changes: dict[str, Any]
) -> Result:
    earlier = finished_ledger(source)
    if len(data) != len(earlier.run.files):
        names = ", ".join(file.path for file in earlier.run.files)
        raise InputError(f"--data: give one file for each of {names}, in that order")

    def adopt(run: Run) -> Adopted:
        cautions = _cautions(run.files)
        own = earlier.draft.cells.keys() - {cell.id for cell in cautions}
        cells = [cell.cleared() for cell in earlier.draft.cells.values() if cell.id in own]
        for old, new in zip(earlier.run.files, run.files, strict=True):
            cells = _on_file(cells, old, new)
        cells = [_marked(_recounted(cell, earlier.run.files, run.files)) for cell in cells]
        return Adopted(title=earlier.draft.title, cells=cautions + cells)

    run = earlier.run.replace(files=[], spent=Usage(), behaviors=0, engine_state=None)
    return await session.start(run, data, out, earlier.setup.elsewhere().changed(changes), adopt)


def _on_file(cells: list[Cell], old: FileProfile, new: FileProfile) -> list[Cell]:
    """The new file may be saved another way, so it is read by its own code."""
    code = "\n".join(cell.source for cell in cells if cell.kind == "code")
    for column in old.columns:
        is_used = repr(column.name) in code or f'"{column.name}"' in code
        if is_used and new.column(column.name) is None:
            raise InputError(f"{new.path} has no column {column.name!r}, which the notebook uses")
    old_code, new_code = old.load_code.strip(), new.load_code.strip()
    new_code = re.sub(rf"(?<![\w\"'/]){new.variable}(?![\w\"'])", old.variable, new_code)
    if old.sample and not new.sample:  # later cells ask for its chunks
        new_code += f"\n\n\ndef {old.variable}_chunks(rows={old.variable}):\n    yield rows"
    if old_code not in code and old.path in code and old.path != new.path:
        raise InputError(f"the notebook reads {old.path} in its own way: give the file that name")

    def moved(cell: Cell) -> Cell:
        is_code = cell.kind == "code"
        return cell.replace(source=cell.source.replace(old_code, new_code)) if is_code else cell

    return [moved(cell) for cell in cells]


def _recounted(cell: Cell, old: list[FileProfile], new: list[FileProfile]) -> Cell:
    criteria = [c.replace(expression=recounted(c.expression, old, new)) for c in cell.criteria]
    return cell.replace(criteria=criteria)


def _cautions(files: list[FileProfile]) -> list[Cell]:
    """For the top of the notebook, and for the result's warnings."""
    text = f"**Caution:** {_CAUTION}"
    if notes := [f"- {markdown.text(note)}" for file in files for note in file.warnings]:
        text += "\n\nNoted while reading the new data:\n\n" + "\n".join(notes)
    return [
        Cell(id="rerun-caution", kind="markdown", source=text),
        Cell(id="rerun-warning", kind="report", status="new", report=Report(warnings=[_CAUTION])),
    ]


def _marked(cell: Cell) -> Cell:
    if cell.report:
        return cell.replace(report=_marked_report(cell.report))
    text = cell.template or cell.source
    if cell.kind != "markdown" or not (numbers := _unmarked_numbers(text)):
        return cell
    marked = f"{text}\n\n{STALE}: {numbers}."
    return cell.replace(template=marked) if cell.template else cell.replace(source=marked)


def _marked_report(report: Report) -> Report:
    def marked(text: str) -> str:
        numbers = _unmarked_numbers(text)
        return f"{text} ({STALE_NOTE}: {numbers})" if numbers else text

    answer = report.answer and marked(report.answer)
    return report.replace(answer=answer, warnings=[*map(marked, report.warnings)])


def _unmarked_numbers(template: str) -> str:
    """Listed, since a reader cannot tell a typed number from one that was filled in."""
    if STALE in template or STALE_NOTE in template:
        return ""
    return ", ".join(dict.fromkeys(match[0] for match in typed_numbers(template)))
