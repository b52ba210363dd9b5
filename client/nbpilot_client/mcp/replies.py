"""What the tools give back. An agent pays for every token, so each part has a limit."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from nbpilot_client.errors import InputError
from nbpilot_client.export.folder import NOTEBOOK, REPORT
from nbpilot_client.mcp import parts
from nbpilot_client.mcp.parts import Json, at_most, filled
from nbpilot_client.store.cells import Draft
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.outcome import result_of
from nbpilot_client.store.work import Talk
from nbpilot_protocols.profile import ColumnProfile, FileProfile
from nbpilot_protocols.result import MODEL_FILE, Findings

MAX_COLUMNS = 60
MAX_NAMES = 1000
MAX_WARNINGS = 30
MAX_ESTIMATES = 40
FIRST_ROWS = 12

_GO_ON = "Call `run_analysis` with this `run`"
_NEXT = {
    "needs_input": f"{_GO_ON} and an `answer` or a `spec`. If only the user can know, ask them.",
    "tables": "Call `run_analysis` as before, with your choice in `table`.",
    "failed": "Change the spec or the data and start anew, or resume once the cause is gone.",
    "unfinished": f"It is at work, or was killed. {_GO_ON} to go on with it.",
}


class Reply(NamedTuple):
    content: Json
    images: Sequence[str] = ()
    """PNGs in base64."""
    is_error: bool = False


def of_profiles(files: list[FileProfile], wanted: list[str]) -> Reply:
    if absent := [name for name in wanted if not any(file.column(name) for file in files)]:
        raise InputError(f"The data has no column {absent[0]!r}.")
    return Reply({"files": [_file(file, wanted, len(files) > 1) for file in files]})


def _file(file: FileProfile, wanted: list[str], has_others: bool) -> Json:
    columns = [column for column in file.columns if not wanted or column.name in wanted]
    return filled(
        name=file.path.removeprefix("data/"),
        role=file.role if has_others else None,
        join=file.join and file.join.wire(),
        rows=file.rows,
        columns=[_column(column, 50 if wanted else 8) for column in columns[:MAX_COLUMNS]],
        other_columns=at_most([column.name for column in columns[MAX_COLUMNS:]], MAX_NAMES),
        warnings=at_most(file.warnings, MAX_WARNINGS),
    )


def _column(column: ColumnProfile, most: int) -> Json:
    is_counted = column.kind in ("category", "boolean") or column.distinct <= most
    return filled(
        **column.model_dump(include={"name", "kind", "description", "missing", "distinct"}),
        min=column.min,
        max=column.max,
        counts=(column.counts or [])[:most] if is_counted else None,
        examples=None if is_counted or column.min is not None else column.examples[:3],
        codes=column.codes if len(column.codes) <= most else None,
    )


def status_of(ledger: Ledger) -> str:
    return ledger.ended.status if ledger.ended else "unfinished"


def of_run(folder: Path, ledger: Ledger) -> Reply:
    status = status_of(ledger)
    content = filled(run=str(folder), status=status, asked=ledger.run.problem)
    if not ledger.ended:
        return Reply(content | {"next": _NEXT[status]})
    result = result_of(ledger, folder)
    if result.clarification:
        nearest = ledger.reading.specs if ledger.reading else []
        content |= result.clarification.wire() | filled(nearest_specs=[s.wire() for s in nearest])
        return Reply(content | {"next": _NEXT["tables" if ledger.started.awaiting else status]})
    if not ledger.is_finished:
        # The advice after the cause is for the command line.
        lines = result.message.splitlines()
        cause = "\n".join(line for line in lines if "nbpilot resume" not in line)
        advice = _NEXT.get(status, f"{_GO_ON} to resume it.")
        return Reply(content | filled(message=cause, next=advice))
    content |= filled(
        answer=result.answer,
        details=parts.clipped(result.details or parts.details(ledger.draft, result.answer)),
        goals=[goal.model_dump() for goal in result.goals],
        checks=f"{sum(each.passed for each in result.criteria)} of {len(result.criteria)} passed",
        verified=ledger.verdict and ledger.verdict.passed,
    )
    return _with_findings(content, folder, result, ledger.draft, Findings(), Draft())


def of_talk(folder: Path, before: Ledger, after: Ledger, talk: Talk) -> Reply:
    """Only what the follow-up added or changed."""
    content = filled(
        run=str(folder),
        status=talk.status,
        changed=talk.version is not None,
        reply=parts.clipped(talk.reply),
        version=talk.version,
    )
    if talk.version is None:
        return Reply(content, is_error=talk.status != "completed")
    now, then = result_of(after, folder), result_of(before, folder)
    return _with_findings(content, folder, now, after.draft, then, before.draft)


def _with_findings(
    content: Json, folder: Path, now: Findings, draft: Draft, then: Findings, earlier: Draft
) -> Reply:
    def new(items: Sequence[Any], old: Sequence[Any]) -> list[Any]:
        return [item for item in items if item not in old]

    written = {
        name
        for cell in new(list(draft.cells.values()), list(earlier.cells.values()))
        if cell.findings
        for name in cell.findings.tables
    }
    plots = parts.plots(draft)
    fresh = [plot for plot in plots if plot.cell not in earlier.cells.values()]
    shown = parts.most_telling(fresh)
    estimates = [parts.rounded(each.wire()) for each in new(now.estimates, then.estimates)]
    paths = {"notebook": NOTEBOOK, "report": REPORT, "model": MODEL_FILE}
    content |= filled(
        warnings=at_most(new(now.warnings, then.warnings), MAX_WARNINGS),
        specs=[spec.wire() for spec in new(now.specs, then.specs)],
        rows_used=None if then.specs else now.rows_used,
        metrics=None if now.metrics == then.metrics else parts.rounded(now.metrics),
        excluded_columns=dict(
            new([*now.excluded_columns.items()], [*then.excluded_columns.items()])
        ),
        estimates=at_most(estimates, MAX_ESTIMATES),
        tables={
            name: parts.table(folder, path, 0, FIRST_ROWS)
            for name, path in now.tables.items()
            if name in written
        },
        plots=[plot.entry(plot in shown) for plot in fresh],
        files={
            name: str(folder / file) for name, file in paths.items() if (folder / file).exists()
        },
    )
    return Reply(content, [plot.image() for plot in shown])
