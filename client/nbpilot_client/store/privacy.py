"""`--share schema`: takes every row, value and output text out of a request.

Each part is rebuilt from what may stay, so that a field added later is withheld by default.
"""

import re
from typing import Any

from nbpilot_client.store.cells import Cell
from nbpilot_client.store.ledger import Ledger
from nbpilot_protocols.conversation import ToolResult
from nbpilot_protocols.feedback import Check, Failure, Feedback
from nbpilot_protocols.profile import ColumnProfile, FileProfile, Sample
from nbpilot_protocols.request import Run
from nbpilot_protocols.result import Findings

WITHHELD = "(withheld)"

# The messages of these are our own words.
_OWN_FAILURES = ("BadAction", "CellTimeout", "CriterionBroken", "KernelDied")
_LOOKS_AT_VALUES = ("inspect_variable", "view_plot", "reply")


def is_private(ledger: Ledger) -> bool:
    """The built-in engine needs values, and gets them only in the run's own process."""
    return ledger.run.options.share == "schema" and ledger.engine != "builtin"


def private_run(run: Run) -> Run:
    findings = Findings(
        answer=run.findings.answer and WITHHELD,
        task=run.findings.task,
        metrics=dict.fromkeys(run.findings.metrics, 0),
        specs=run.findings.specs,  # their values are the user's own words
        tables=run.findings.tables,  # only paths, which the code shows anyway
    )
    results = [
        ToolResult(name=result.name, arguments=result.arguments, status="error", text=WITHHELD)
        if result.name in _LOOKS_AT_VALUES
        else result
        for result in run.tool_results
    ]
    return run.replace(findings=findings, tool_results=results)


def private_cell(cell: Cell, run: Run) -> Cell:
    source = cell.template or cell.source
    for file in run.files:
        source = source.replace(file.load_code, _load_mark(file))
    return Cell(id=cell.id, kind=cell.kind, source=source, step=cell.step)


def with_load_code(source: str, run: Run) -> str:
    """Reading options can hold values, so the server is given a mark to put in their place."""
    for file in run.files:
        source = source.replace(_load_mark(file), file.load_code)
    return source


def private_variables(outlines: dict[str, Any], run: Run) -> dict[str, Any]:
    """A pivot makes values into column names, so only the inputs' own names stay."""
    known = {column.name for file in run.files for column in file.columns}
    return {
        name: outline | {"columns": [c if c in known else WITHHELD for c in outline["columns"]]}
        if "columns" in outline
        else outline
        for name, outline in outlines.items()
    }


def private_feedback(feedback: Feedback, run: Run) -> Feedback:
    criteria = [
        Check(expression=c.expression, passed=c.passed, error=c.error and _error_name(c.error))
        for c in feedback.criteria
    ]
    return feedback.replace(
        criteria=criteria,
        error=feedback.error and _failure(feedback.error, run),
        flaws=[_failure(flaw, run) for flaw in feedback.flaws],
    )


def _failure(failure: Failure, run: Run) -> Failure:
    source = private_cell(Cell(id="", kind="code", source=failure.source), run).source
    pointed = re.search(r"^Cell In\[\d*\], line (\d+)", failure.traceback, re.MULTILINE)
    return Failure(
        name=failure.name,
        message=failure.message if failure.name in _OWN_FAILURES else WITHHELD,
        traceback=f"At line {pointed[1]} of the cell." if pointed else "",
        source=source,
        cell_id=failure.cell_id,
    )


def _error_name(error: str) -> str:
    return error.partition(":")[0]


def private_file(file: FileProfile) -> FileProfile:
    return FileProfile(
        path=file.path,
        rows=file.rows,
        columns=list(map(_private_column, file.columns)),
        variable=file.variable,
        load_code=_load_mark(file),
        role=file.role,
        sample=file.sample and Sample(**file.sample.model_dump(include={"rows", "seed", "chunks"})),
        join=file.join and file.join.replace(matched=0),
    )


def _private_column(column: ColumnProfile) -> ColumnProfile:
    """With the names of its companions, which the loaded table has too."""
    shape = column.model_dump(include={"name", "kind", "dtype", "instants", "is_origin"})
    written = column.written and _private_column(column.written)
    return ColumnProfile(**shape, missing=0, distinct=0, written=written)


def _load_mark(file: FileProfile) -> str:
    return f"{file.variable} = ...  # read from {file.path!r}"
