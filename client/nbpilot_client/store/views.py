"""The ledger as a planner sees it. A request stays the same size however the notebook grows."""

import re
from datetime import datetime, timezone
from functools import lru_cache
from typing import Any
from weakref import WeakKeyDictionary

import orjson

import nbpilot_fsm as fsm
from nbpilot_client.kernels.outputs import shortened, text_of
from nbpilot_client.store import privacy
from nbpilot_client.store.cells import Cell
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.outcome import warnings_of
from nbpilot_client.store.turns import diff
from nbpilot_client.store.work import Turn
from nbpilot_protocols.context_filter import apply_filter
from nbpilot_protocols.conversation import Conversation, Exchange
from nbpilot_protocols.numbers import constants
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
CELLS_IN_FOLLOW_UP = 400
TURNS_REMEMBERED = 12
SOURCE_CHARACTERS, OUTPUT_CHARACTERS, OUTLINE_CHARACTERS = 6000, 3000, 300
OUTPUTS_PER_CELL = 6
CONSTANTS_IN_OUTLINE = 30
STEPS_AROUND = 25

_PROFILES: WeakKeyDictionary[Ledger, dict[bool, orjson.Fragment]] = WeakKeyDictionary()
_DEFINITION = re.compile(r"^(?:def |class |\w[\w, ]*= ).{0,60}", re.MULTILINE)


def planning_request(ledger: Ledger, variables: dict[str, Any]) -> dict[str, Any]:
    """For a private run, `variables` must hold only types and shapes."""
    feedback, private = ledger.step.feedback, privacy.is_private(ledger)
    run = ledger.run.replace(plan=_plan(ledger), step=ledger.current_step, findings=ledger.findings)
    if ledger.turn:
        engine = ledger.turn.engine if ledger.turn.engine in ("builtin", "claude") else "auto"
        options = run.options.replace(engine=engine)
        run = run.replace(options=options, conversation=_conversation(ledger, ledger.turn, private))
    if private:
        feedback = feedback and privacy.private_feedback(feedback, run)
        run, variables = privacy.private_run(run), privacy.private_variables(variables, run)
    return {
        "observation": as_request(observation_of(ledger, variables, private=private)),
        **({"behavior_feedback": feedback.wire()} if feedback else {}),
        "run": run.replace(files=[]).wire() | {"files": _profiles(ledger, private)},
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
    notebook = NotebookView(
        title=draft.title,
        cells=_cells(ledger, private),
        execution_count=len(draft.code_ids),
        cell_count=len(draft.cells),
    )
    effects = Effects(
        current=[Effect(text=text) for text in ledger.effects],
        history=[Effect(text=text) for text in ledger.earlier_effects],
    )
    assert context.machine
    now = datetime.now(timezone.utc).isoformat(timespec="seconds").replace("+00:00", "Z")
    return ledger.state.replace(
        context=context.replace(
            variables=context.variables | (variables or {}),
            notebook=notebook,
            effects=Effects() if private else effects,
            machine=context.machine.replace(timestamp=now),
        )
    )


def _profiles(ledger: Ledger, private: bool) -> orjson.Fragment:
    """A wide table's profile is large and never changes, so it is made JSON only once."""
    known = _PROFILES.setdefault(ledger, {}) if ledger.run.files else {}  # they may yet come
    if private not in known:
        files = map(privacy.private_file, ledger.run.files) if private else ledger.run.files
        known[private] = orjson.Fragment(orjson.dumps([file.wire() for file in files]))
    return known[private]


def _conversation(ledger: Ledger, turn: Turn, private: bool) -> Conversation:
    """The last turns, and the latest that changed the notebook however long ago it was."""
    older, recent = ledger.talks[:-TURNS_REMEMBERED], ledger.talks[-TURNS_REMEMBERED:]
    if not any(talk.diff for talk in recent):
        recent = [talk for talk in older if talk.diff][-1:] + recent
    history = [
        Exchange(
            message=talk.message,
            reply=talk.template if private else talk.reply,
            tools=[] if private else [result.replace(pages=[]) for result in talk.tools],
            diff=privacy.WITHHELD * bool(talk.diff)
            if private
            else shortened(talk.diff, SOURCE_CHARACTERS),
        )
        for talk in recent
    ]
    changes = shortened(diff(turn.before.draft, ledger.draft), 2 * SOURCE_CHARACTERS)
    changes = privacy.WITHHELD * bool(changes) if private else changes
    return Conversation(
        message=turn.message,
        history=history,
        sections=ledger.draft.sections,
        diff=changes,
        warnings=[] if private else warnings_of(ledger),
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


def _cells(ledger: Ledger, private: bool) -> list[CellView]:
    if ledger.turn:  # which may be about any part of the notebook
        cells = [_for_editing(cell) for cell in ledger.draft.newest(CELLS_IN_FOLLOW_UP)]
    else:
        cells = [c for c in ledger.draft.newest(CELLS_IN_FULL + CELLS_IN_OUTLINE) if c.source]
    if private:
        cells = [privacy.private_cell(cell, ledger.run) for cell in cells]
    rules = ledger.step.filter if ledger.step.filter_is_fresh else None
    if rules and rules.include_step and not ledger.behavior.whole:
        step = [cell for cell in cells if cell.step == rules.include_step]
        return [_in_full(cell.replace(source=cell.template or cell.source)) for cell in step]
    outlined = max(len(cells) - CELLS_IN_FULL, 0)
    prose = SOURCE_CHARACTERS if ledger.turn else OUTLINE_CHARACTERS
    outlines = [_outline(c.id, c.kind, c.step, c.source, prose) for c in cells[:outlined]]
    # What a built-in analysis has concluded stands on top, however new it is.
    summaries = [] if private or ledger.engine != "claude" else ledger.draft.summaries
    on_top = {c.id: _in_full(c) for c in summaries if all(c is not n for n in cells[outlined:])}
    outlines = [outline for outline in outlines if outline.id not in on_top]
    return [*on_top.values(), *outlines, *map(_in_full, cells[outlined:])]


def _for_editing(cell: Cell) -> Cell:
    """An edit has to keep each step's criteria true, so they are shown."""
    standing = [criterion.expression for criterion in cell.criteria if not criterion.superseded]
    return cell.replace(source="\n".join(standing)) if cell.kind == "checks" else cell


def _in_full(cell: Cell) -> CellView:
    outputs = [
        CellOutput(output_type=out["output_type"], text=shortened(text_of(out), OUTPUT_CHARACTERS))
        for out in cell.outputs[-OUTPUTS_PER_CELL:]
    ]
    source = shortened(cell.source, SOURCE_CHARACTERS)
    return CellView(id=cell.id, type=cell.kind, content=source, outputs=outputs, step=cell.step)


@lru_cache(maxsize=2 * CELLS_IN_OUTLINE)  # a cell is in many requests
def _outline(id: str, kind: str, step: str | None, source: str, prose_characters: int) -> CellView:
    """The opening of prose; of code, the lines that define something."""
    view = CellView(id=id, type=kind, content=source[:prose_characters], outline=True, step=step)
    if kind != "code":
        return view
    content = ("\n".join(_DEFINITION.findall(source)) or source)[:OUTLINE_CHARACTERS]
    return view.replace(content=content, constants=constants(source)[:CONSTANTS_IN_OUTLINE])
