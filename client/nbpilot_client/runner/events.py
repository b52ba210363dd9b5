"""What a run tells whoever is watching."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import nbpilot_fsm as fsm
from nbpilot_client.store import records as r
from nbpilot_client.store.cells import Cell
from nbpilot_client.store.ledger import Ledger
from nbpilot_protocols.actions import Thinking
from nbpilot_protocols.conversation import ToolResult
from nbpilot_protocols.feedback import Failure
from nbpilot_protocols.observation import Position
from nbpilot_protocols.specs import Reading

Kind = Literal[
    "note",
    "reading",
    "stage",
    "step",
    "why",
    "thinking",
    "running",
    "output",
    "check",
    "failure",
    "tool",
    "decision",
]


@dataclass(frozen=True)
class Event:
    kind: Kind
    text: str = ""
    cell: Cell | None = None
    output: dict[str, Any] | None = None
    tool: ToolResult | None = None


Listener = Callable[[Event], None]


def narrate(record: r.Record, ledger: Ledger, was: Position) -> Iterator[Event]:
    """The events of a record that has just been applied. `was` is the position before it."""
    match record:
        case r.Noted(text=text):
            yield Event("note", text)
        case r.Applied(reply=reply):
            for text in filter(None, (reply.explanation, reply.user_message)):
                yield Event("why", text)
        case r.Received(action=Thinking(thinking_text=str(text))):
            yield Event("thinking", text)
        case r.Generated(whole=False) if record.reason:
            yield Event("note", f"Taking back the last cells: {record.reason}")
        case r.Looked(results=results) | r.Generated(tool_results=results):
            yield from map(_tool_event, results)
        case r.SentBack(reason=reason) if step := ledger.current_step:
            yield Event("note", f"{reason} Going back to “{step.label}”.")
        case r.Planned(reply=reply):
            if reply.reading:
                yield from (Event("reading", line) for line in reading_lines(reply.reading))
            yield from map(_tool_event, reply.tool_results or [])
        case r.Decided():
            said = record.feedback or record.candidate_id or record.step_id or record.cell_id
            said = f"version {record.version}" if record.version else said
            yield Event("decision", record.action.replace("_", " ") + f": {said}" * bool(said))
        case r.Failed(failure=failure):
            yield Event("failure", f"{failure.name}: {failure.message}", record.cell)
        case r.HandedBack():
            yield Event("note", "The step did not run well as you edited it. Your edit is kept.")
        case r.Ran(cell=Cell(flaw=Failure() as flaw)):
            yield Event("failure", f"{flaw.name}: {flaw.message}")
        case r.Checked(feedback=feedback) if feedback.criteria and not feedback.error:
            passed = sum(check.passed for check in feedback.criteria)
            yield Event("check", f"{passed} of {len(feedback.criteria)} checks passed")
    if ledger.is_opening_turn or isinstance(record, r.Ended):
        return
    now, progress = ledger.state.location.current, ledger.state.location.progress
    if progress.stages.current and not ledger.turn and now.stage_id != was.stage_id:
        yield Event("stage", progress.stages.current.label)
    if progress.steps.current and (now.stage_id, now.step_id) != (was.stage_id, was.step_id):
        place = "" if ledger.turn else f"Step {step_count(ledger)}: "
        yield Event("step", place + progress.steps.current.label)


def reading_lines(reading: Reading) -> list[str]:
    lead = "Nearest reading" if reading.question else "Read as"
    described = [f"{lead}: {text}" for text in reading.descriptions]
    return described + [f"Note: {note}" for note in reading.notes]


def _tool_event(result: ToolResult) -> Event:
    arguments = " ".join(", ".join(map(str, result.arguments.values())).split())[:80]
    return Event("tool", f"{result.name}({arguments}): {result.status}", tool=result)


def step_count(ledger: Ledger) -> str:
    """Such as "3 of 14"."""
    steps = [step for stage in fsm.plan_of(ledger.state) for step in stage.steps]
    return f"{sum(bool(step.completion_status) for step in steps) + 1} of {len(steps)}"
