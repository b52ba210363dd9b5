"""Runs a finished notebook again on other data, with no planner and no model."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nbpilot_client.errors import InputError
from nbpilot_client.runner.inputs import Data
from nbpilot_client.runner.session import Session
from nbpilot_client.store.cells import Cell
from nbpilot_client.store.journal import read_journal
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.records import Adopted
from nbpilot_protocols.actions import Report
from nbpilot_protocols.numbers import typed_numbers
from nbpilot_protocols.profile import FileProfile
from nbpilot_protocols.request import Run
from nbpilot_protocols.result import Result, Usage

STALE = "**⚠ Stale:** the numbers typed in this text are from the earlier data."
STALE_NOTE = " (typed numbers are from the earlier data)"
_ROW_COUNT = re.compile(r'((?:\blen\(\w+\)|\.shape(?:\[0\])?|\["rows"\]\.max\(\)) == \(?)(\d+)\b')


async def rerun(
    session: Session, source: Path, data: Sequence[Data], out: Path, changes: dict[str, Any]
) -> Result:
    earlier = finished_ledger(source)
    if len(data) != len(earlier.run.files):
        names = ", ".join(file.path for file in earlier.run.files)
        raise InputError(f"--data: give one file for each of {names}, in that order")

    def adopt(run: Run) -> Adopted:
        cells = [to_run_again(cell) for cell in earlier.draft.cells.values()]
        for old, new in zip(earlier.run.files, run.files, strict=True):
            cells = _on_file(cells, old, new)
        counts = dict(zip(_row_counts(earlier.run.files), _row_counts(run.files), strict=True))
        cells = [_marked(_recounted(cell, counts)) for cell in cells]
        return Adopted(title=earlier.draft.title, cells=cells)

    run = earlier.run.replace(files=[], spent=Usage(), behaviors=0, engine_state=None)
    return await session.start(run, data, out, earlier.setup.elsewhere().changed(changes), adopt)


def finished_ledger(folder: Path) -> Ledger:
    ledger = Ledger.committed(*read_journal(folder))
    if not ledger.is_finished:
        raise InputError(f"the run is unfinished; first: nbpilot resume {folder}")
    return ledger


def to_run_again(cell: Cell) -> Cell:
    if cell.kind != "code" and not cell.is_claim:
        return cell
    return cell.replace(status="new", outputs=[], displays={}, findings=None)


def _on_file(cells: list[Cell], old: FileProfile, new: FileProfile) -> list[Cell]:
    """The new file may be saved another way, so it is read by its own code."""
    code = "\n".join(cell.source for cell in cells if cell.kind == "code")
    for column in old.columns:
        is_used = repr(column.name) in code or f'"{column.name}"' in code
        if is_used and new.column(column.name) is None:
            raise InputError(f"{new.path} has no column {column.name!r}, which the notebook uses")
    old_code, new_code = old.load_code.strip(), new.load_code.strip()
    new_code = re.sub(rf"(?<![\w\"'/]){new.variable}(?![\w\"'])", old.variable, new_code)
    if old_code not in code and old.path in code and old.path != new.path:
        raise InputError(f"the notebook reads {old.path} in its own way: give the file that name")

    def moved(cell: Cell) -> Cell:
        is_code = cell.kind == "code"
        return cell.replace(source=cell.source.replace(old_code, new_code)) if is_code else cell

    return [moved(cell) for cell in cells]


def _recounted(cell: Cell, counts: dict[int, int]) -> Cell:
    """That every row is there is checked against the new files' counts."""

    def recount(match: re.Match[str]) -> str:
        return f"{match[1]}{counts.get(int(match[2]), match[2])}"

    criteria = [c.replace(expression=_ROW_COUNT.sub(recount, c.expression)) for c in cell.criteria]
    return cell.replace(criteria=criteria)


def _row_counts(files: list[FileProfile]) -> list[int]:
    """Of each file and of the stacked table, whole and as loaded."""
    counts = []
    for view in (files, [file.as_loaded() for file in files]):
        counts += [file.rows for file in view]
        counts.append(sum(file.rows for file in view if file.role in ("main", "part")))
    return counts


def _marked(cell: Cell) -> Cell:
    if cell.report:
        return cell.replace(report=_marked_report(cell.report))
    if cell.kind != "markdown" or not _has_typed_number(cell.template or cell.source):
        return cell
    if cell.template:
        return cell.replace(template=f"{cell.template}\n\n{STALE}")
    return cell.replace(source=f"{cell.source}\n\n{STALE}")


def _marked_report(report: Report) -> Report:
    def marked(text: str) -> str:
        return text + STALE_NOTE * _has_typed_number(text)

    answer = report.answer and marked(report.answer)
    return report.replace(answer=answer, warnings=[*map(marked, report.warnings)])


def _has_typed_number(template: str) -> bool:
    if STALE in template or STALE_NOTE in template:
        return False
    return bool(typed_numbers(template))
