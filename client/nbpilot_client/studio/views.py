"""A run as JSON."""

import zlib
from functools import partial
from pathlib import Path

import nbpilot_fsm as fsm
from nbpilot_client.export.folder import NOTEBOOK, REPORT, STATE, is_own_file
from nbpilot_client.export.ipynb import title_of
from nbpilot_client.runner.decisions import Decision
from nbpilot_client.runner.events import step_count
from nbpilot_client.store import journal
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.outcome import result_of
from nbpilot_client.studio.beginning import can_fetch_afresh, files_given
from nbpilot_client.studio.cells import Shown, shown_cells, worded
from nbpilot_client.studio.listing import name_of
from nbpilot_client.studio.messages import Json
from nbpilot_client.studio.run import OpenRun, Standing
from nbpilot_client.studio.wording import CONTROLS, on_the_page
from nbpilot_protocols.goals import METRICS
from nbpilot_protocols.markdown import number
from nbpilot_protocols.plan import Stage
from nbpilot_protocols.profile import FileProfile

MAX_COLUMNS = 200
MAX_ARTIFACTS = 50


def session_view(run: OpenRun, after: int = 0) -> Json:
    now = run.standing()
    cells = cells_of(run, now)
    return {
        "task": task_view(run, now),
        "messages": run.transcript.messages[after:],
        "state": _state(run, now, cells),
        "virtual_files": [
            {"name": shown.file, "content": shown.cell.source} for shown in cells if shown.file
        ],
    }


def task_view(run: OpenRun, now: Standing) -> Json:
    ledger = run.transcript.committed
    stages = fsm.plan_of(ledger.state)
    return {
        "session_id": run.folder.name,
        "name": name_of(run.folder),
        "problem": ledger.question,
        "title": title_of(ledger),
        "engine": ledger.started.engine,
        "status": now.status,
        "hitl_enabled": ledger.setup.interactive,
        "stages": [_stage(stage, ledger) for stage in stages],
        "current_stage": ledger.state.location.current.stage_id,
        "completed_stages": [stage.id for stage in stages if stage.completion_status],
        "revision": revision_of(run, now),
    }


def revision_of(run: OpenRun, now: Standing) -> str:
    """Differs whenever the view does."""
    progress = run.job.changes if run.job else len(run.fault)
    name = zlib.crc32(name_of(run.folder).encode())
    return f"{run.transcript.offset}.{progress}.{now.status}.{len(now.actions)}.{name}"


def cells_of(run: OpenRun, now: Standing) -> list[Shown]:
    return list(shown_cells(run.transcript.committed, now.decision, run.job))


def artifacts_in(run: OpenRun) -> dict[str, Path]:
    """What the run made, beside the exports."""
    hidden = (journal.FILE, NOTEBOOK, REPORT, STATE)
    tables = run.transcript.committed.findings.tables.values()
    names = [*tables, *sorted(path.name for path in run.folder.iterdir())]
    shown = (n for n in names if n not in hidden and n.isprintable() and n[0] != ".")
    listed = [name for name in shown if is_own_file(run.folder, name)]
    return {name: run.folder / name for name in listed[:MAX_ARTIFACTS]}


def _state(run: OpenRun, now: Standing, cells: list[Shown]) -> Json:
    ledger, step = run.transcript.committed, run.transcript.committed.current_step
    said = partial(on_the_page, root=run.folder.parent)
    has_ended = ledger.ended and (now.status == ledger.ended.status or ledger.is_finished)
    return {
        "name": ledger.state.state,
        "step": step and {"id": step.id, "title": step.label, "position": step_count(ledger)},
        "actions": now.actions,
        "decision": now.decision and _decision(now.decision, said(now.decision.why)),
        "note": said(now.note),
        "fault": run.fault,
        "cells": [shown.outline() for shown in cells],
        "inputs": [_input(file) for file in ledger.run.files],
        "sources": [path.name for path in files_given(ledger.started, run.folder)],
        "can_fetch_afresh": can_fetch_afresh(ledger.started, run.folder),
        "artifacts": list(artifacts_in(run)),
        "versions": [
            {"version": n, "label": version.label, "complete": version.is_complete}
            for n, version in enumerate(ledger.versions, 1)
        ],
        "result": _result(ledger, run.folder) if has_ended else None,
        "usage": ledger.run.spent.model_dump(),
    }


def _result(ledger: Ledger, folder: Path) -> Json:
    result = result_of(ledger, folder)
    warnings = [on_the_page(warning, folder.parent) for warning in result.warnings]
    figures = {
        METRICS[name].label if name in METRICS else name: number(value)
        for name, value in result.metrics.items()
    }
    return result.model_dump(mode="json") | {
        "message": on_the_page(result.message, folder.parent),
        "warnings": warnings,
        "names_controls": any(
            f"“{name}”" in text for text in warnings for name in CONTROLS.values()
        ),
        "figures": figures,
        "opens_with_summary": bool(ledger.draft.summaries),
        "verdict": ledger.verdict
        and ledger.verdict.model_dump(include={"passed", "at", "message"}),
    }


def _stage(stage: Stage, ledger: Ledger) -> Json:
    here = ledger.state.location.current

    def status(step_id: str, is_done: bool) -> str:
        if is_done:
            return "skipped" if step_id in ledger.skipped else "done"
        return "current" if (stage.id, step_id) == (here.stage_id, here.step_id) else "ahead"

    steps = [
        {
            "id": step.id,
            "title": step.label,
            "status": status(step.id, bool(step.completion_status)),
        }
        for step in stage.steps
    ]
    return {"id": stage.id, "title": stage.label, "steps": steps}


def _decision(decision: Decision, why: str) -> Json:
    return decision.model_dump() | {"why": why, "checks": [*map(worded, decision.acceptance)]}


def _input(file: FileProfile) -> Json:
    columns = [{"name": column.name, "kind": column.kind} for column in file.columns[:MAX_COLUMNS]]
    name = Path(file.path).name
    return {"name": name, "rows": file.rows, "width": len(file.columns), "columns": columns}
