"""Stepping through a run: what the user is asked, and what they may answer."""

from collections.abc import Awaitable, Callable
from typing import Literal, Protocol

import nbpilot_fsm as fsm
from nbpilot_client.runner.events import step_count
from nbpilot_client.store.edits import PENDING, origin_of
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.privacy import with_load_code
from nbpilot_client.store.records import Decided, UserAction
from nbpilot_client.store.versions import is_current
from nbpilot_fsm import Event
from nbpilot_protocols.actions import Add, ReplaceCell
from nbpilot_protocols.feedback import Failure
from nbpilot_protocols.observation import Observation
from nbpilot_protocols.planning import Candidate
from nbpilot_protocols.wire import Wire


class PendingCell(Wire):
    id: str
    kind: Literal["code", "markdown"]
    source: str
    original: str | None = None  # what the planner wrote, if the user has edited it
    failure: Failure | None = None  # why it was handed back


class Decision(Wire):
    """What the run is waiting for. A run that has `ended` waits for nothing, but can go back."""

    id: str
    kind: Literal["code", "scratch", "plan", "clarification", "ended"]
    actions: list[UserAction]
    position: str = ""  # such as "3 of 14"
    title: str = ""
    why: str = ""
    cells: list[PendingCell] = []
    acceptance: list[str] = []
    candidates: list[Candidate] = []
    options: list[str] = []
    steps_now: list[str] = []  # the titles of the steps ahead, without and with a plan change
    steps_proposed: list[str] = []
    earlier_steps: dict[str, str] = {}  # the title of each that `reset` can go to
    versions: dict[str, str] = {}  # by its number, the label of each that can be restored


Look = Callable[[str], Awaitable[str]]
"""Describes a variable of the kernel, or with an empty name lists them all."""


class Pilot(Protocol):
    async def decide(self, decision: Decision, ledger: Ledger, look: Look) -> Decided:
        """Must return a choice to which `refusal` has no objection."""


def decision_of(ledger: Ledger) -> Decision | None:
    """Follows from the ledger alone, so it is the same after a restart, id and all."""
    step, reply = ledger.current_step, ledger.reply
    decision = Decision(
        id=str(ledger.decisions + 1),
        kind="ended",
        actions=[],
        position=step_count(ledger) if step else "",
        title=step.label if step else "",
        earlier_steps=_earlier_steps(ledger),
        versions=_other_versions(ledger),
    )
    going_back: list[UserAction] = ["reset"] if decision.earlier_steps else []
    going_back += ["restore"] if decision.versions else []
    if ledger.ended:
        return decision.replace(actions=["edit", *going_back])
    if ledger.looks:
        return _about_scratch(decision, ledger)
    if fsm.allows(ledger.state, Event.ACCEPT_PROPOSAL):
        return decision.replace(
            kind="plan",
            actions=["accept", "reject", "continue", "quit"],
            why=(reply and reply.explanation) or "",
            steps_now=_steps_ahead(ledger.state),
            steps_proposed=_steps_ahead(fsm.fire(ledger.state, Event.ACCEPT_PROPOSAL)),
        )
    if reply and reply.clarification:
        asked = reply.clarification
        actions = ["answer", "quit"]
        return decision.replace(
            kind="clarification", actions=actions, why=asked.question, options=asked.options
        )
    cells = pending_cells(ledger)
    has_code = any(cell.kind == "code" for cell in cells)
    opens_a_choice = cells and ledger.step.candidates and not ledger.step.feedback
    is_due = has_code or opens_a_choice or ledger.behavior.setback
    if step is None or ledger.behavior.accepted or not is_due:
        return None
    choosing = ["select_candidate"] if ledger.step.candidates else []
    return decision.replace(
        kind="code",
        actions=[
            "accept",
            "edit",
            "regenerate",
            *choosing,
            "skip",
            *going_back,
            "continue",
            "quit",
        ],
        why=ledger.step.why or step.description or "",
        cells=cells,
        acceptance=step.acceptance,
        candidates=ledger.step.candidates,
    )


def _about_scratch(decision: Decision, ledger: Ledger) -> Decision | None:
    """Whoever steps through a run sees all code before it runs, and so this too."""
    cells = [
        PendingCell(id=f"scratch-{number}", kind="code", source=str(call.arguments.get("code")))
        for number, call in enumerate(ledger.looks, 1)
        if call.name == "run_code"
    ]
    if not cells or ledger.may_run_scratch is not None:
        return None
    why = "The planner wants to try this first. It leaves no cell, and changes no variable."
    actions = ["accept", "reject", "continue", "quit"]
    return decision.replace(kind="scratch", actions=actions, why=why, cells=cells)


def pending_cells(ledger: Ledger) -> list[PendingCell]:
    behavior, cells = ledger.behavior, []
    for index, action in enumerate(behavior.actions if behavior.next_action else []):
        if index >= behavior.done and isinstance(action, Add | ReplaceCell):
            replaced = isinstance(action, ReplaceCell) and ledger.draft.cells.get(action.cell_id)
            is_code = replaced.kind == "code" if replaced else getattr(action, "is_code", False)
            source = with_load_code(getattr(action, "source", action.content), ledger.run)
            kind: Literal["code", "markdown"] = "code" if is_code else "markdown"
            original, setback = behavior.edits.get(index), behavior.setback
            cells.append(
                PendingCell(
                    id=f"{PENDING}{index}",
                    kind=kind,
                    source=source,
                    original=original and with_load_code(original, ledger.run),
                    failure=setback.failure if setback and setback.action == index else None,
                )
            )
    return cells


def refusal(choice: Decided, decision: Decision, ledger: Ledger) -> str | None:
    """Why the choice cannot be taken, if it cannot."""
    if choice.action not in decision.actions:
        return f"{choice.action} is not possible now; only {', '.join(decision.actions)}"
    offered = [candidate.id for candidate in decision.candidates]
    match choice.action:
        case "regenerate" | "answer" if not choice.feedback.strip():
            return f"{choice.action} needs some text, and the feedback is empty"
        case "select_candidate" | "accept" if choice.candidate_id not in offered and (
            choice.candidate_id or choice.action != "accept"
        ):
            return f"there is no candidate {choice.candidate_id!r}; only {', '.join(offered)}"
        case "reset" if choice.step_id not in decision.earlier_steps:
            return f"{choice.step_id!r} is not an earlier step: {', '.join(decision.earlier_steps)}"
        case "restore" if str(choice.version) not in decision.versions:
            return f"only these versions can be restored: {', '.join(decision.versions)}"
        case "edit":
            return _edit_refusal(choice, decision, ledger)
    return None


def _edit_refusal(choice: Decided, decision: Decision, ledger: Ledger) -> str | None:
    cell = ledger.draft.cells.get(choice.cell_id)
    if not choice.source.strip():
        return "the edited cell is empty"
    if any(pending.id == choice.cell_id for pending in decision.cells):
        return None
    if cell is None or cell.kind not in ("code", "markdown"):
        return f"there is no code or markdown cell {choice.cell_id!r}"
    if cell.kind == "code" and origin_of(ledger, cell.id) is None:
        return "this cell came from a follow-up or a rerun, so there is no step to redo it in"
    return None


def _earlier_steps(ledger: Ledger) -> dict[str, str]:
    steps = (point.state.location.progress.steps.current for point in ledger.step_starts().values())
    is_begun = ledger.ended or (ledger.state.location.current.behavior_iteration or 0) > 1
    now = None if is_begun else ledger.state.location.current.step_id
    return {step.id: step.label for step in steps if step and step.id != now}


def _other_versions(ledger: Ledger) -> dict[str, str]:
    return {
        str(number): version.label
        for number, version in enumerate(ledger.versions, 1)
        if not is_current(ledger, version)
    }


def _steps_ahead(state: Observation) -> list[str]:
    steps = (step for stage in fsm.plan_of(state) for step in stage.steps)
    return [step.label for step in steps if not step.completion_status]
