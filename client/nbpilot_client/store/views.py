"""The ledger as a planner sees it. A request stays the same size however the notebook grows."""

import re
from datetime import UTC, datetime
from typing import Any

import nbpilot_fsm as fsm
from nbpilot_client.kernels.outputs import shortened, text_of
from nbpilot_client.store import privacy
from nbpilot_client.store.cells import Cell
from nbpilot_client.store.ledger import Ledger
from nbpilot_protocols.context_filter import apply_filter
from nbpilot_protocols.observation import (
    CellOutput,
    CellView,
    Effect,
    Effects,
    NotebookView,
    Observation,
)
from nbpilot_protocols.plan import Stage
from nbpilot_protocols.shapes import as_request

CELLS_IN_FULL = 16
CELLS_IN_OUTLINE = 60
SOURCE_CHARACTERS, OUTPUT_CHARACTERS, OUTLINE_CHARACTERS = 6000, 3000, 300
OUTPUTS_PER_CELL = 6
STEPS_AROUND = 25

_DEFINITION = re.compile(r"^(?:def |class |\w[\w, ]*= ).{0,60}", re.MULTILINE)


def planning_request(ledger: Ledger, variables: dict[str, Any]) -> dict[str, Any]:
    """For a private run, `variables` must hold only types and shapes."""
    feedback, private = ledger.step.feedback, privacy.is_private(ledger.run)
    run = ledger.run.replace(
        plan=_plan(ledger), step=ledger.current_step, findings=ledger.draft.findings
    )
    if private:
        feedback = feedback and privacy.private_feedback(feedback, run)
        run, variables = privacy.private_run(run), privacy.private_variables(variables, run)
    return {
        "observation": as_request(observation_of(ledger, variables, private=private)),
        **({"behavior_feedback": feedback.wire()} if feedback else {}),
        "run": run.wire(),
    }


def generating_request(ledger: Ledger, variables: dict[str, Any]) -> dict[str, Any]:
    """With a fresh filter, `variables` are those that it names, each by its rule."""
    request = planning_request(ledger, variables)
    if not (ledger.step.filter and ledger.step.filter_is_fresh):
        return request
    observation = request["observation"]
    live = {name: observation["context"]["variables"][name] for name in variables}
    return request | {"observation": apply_filter(observation, ledger.step.filter, live)}


def observation_of(
    ledger: Ledger, variables: dict[str, Any] | None = None, *, private: bool = False
) -> Observation:
    draft, context = ledger.draft, ledger.state.context
    cells = [cell for cell in draft.newest(CELLS_IN_FULL + CELLS_IN_OUTLINE) if cell.source]
    if private:
        cells = [privacy.private_cell(cell, ledger.run) for cell in cells]
    outlined = max(len(cells) - CELLS_IN_FULL, 0)
    notebook = NotebookView(
        title=draft.title,
        cells=[*map(_outline, cells[:outlined]), *map(_in_full, cells[outlined:])],
        execution_count=len(draft.code_ids),
        cell_count=len(draft.cells),
    )
    effects = Effects(
        current=[Effect(text=text) for text in ledger.behavior.effects],
        history=[Effect(text=text) for text in ledger.history],
    )
    assert context.machine
    now = datetime.now(UTC).isoformat(timespec="seconds").replace("+00:00", "Z")
    return ledger.state.replace(
        context=context.replace(
            variables=context.variables | (variables or {}),
            notebook=notebook,
            effects=Effects() if private else effects,
            machine=context.machine.replace(timestamp=now),
        )
    )


def _plan(ledger: Ledger) -> list[Stage]:
    """Every stage, with the steps near the current one."""
    plan = fsm.plan_of(ledger.state)
    finished = sum(bool(step.completion_status) for stage in plan for step in stage.steps)
    start, end = finished - STEPS_AROUND, finished + STEPS_AROUND + 1
    stages = []
    for stage in plan:
        stages.append(stage.replace(steps=stage.steps[max(start, 0) : max(end, 0)]))
        start, end = start - len(stage.steps), end - len(stage.steps)
    return stages


def _in_full(cell: Cell) -> CellView:
    outputs = [
        CellOutput(
            output_type=output["output_type"], text=shortened(text_of(output), OUTPUT_CHARACTERS)
        )
        for output in cell.outputs[-OUTPUTS_PER_CELL:]
    ]
    source = shortened(cell.source, SOURCE_CHARACTERS)
    return CellView(id=cell.id, type=_type(cell), content=source, outputs=outputs)


def _outline(cell: Cell) -> CellView:
    """The opening of prose; of code, the lines that define something."""
    lines = _DEFINITION.findall(cell.source) if cell.kind == "code" else []
    content = ("\n".join(lines) or cell.source)[:OUTLINE_CHARACTERS]
    return CellView(id=cell.id, type=_type(cell), content=content, outline=True)


def _type(cell: Cell) -> str:
    return "code" if cell.kind == "code" else "markdown"
