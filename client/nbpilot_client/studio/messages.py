"""What the message pane shows. It follows from the journal, so ids are the same after a restart."""

from collections.abc import Iterator
from typing import Any

from nbpilot_client.export.report.model import STATUS_LABELS
from nbpilot_client.runner.decisions import Decision
from nbpilot_client.runner.events import narrate
from nbpilot_client.store import fold
from nbpilot_client.store import records as r
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.work import Talk
from nbpilot_client.studio.cells import prose_html
from nbpilot_protocols.conversation import ToolResult

Json = dict[str, Any]

_TYPES = {
    **dict.fromkeys(("why", "thinking", "reply"), "explanation"),
    **dict.fromkeys(("prompt", "decision", "asked"), "action"),
    "tool": "tool_status",
}
_CHOICES = {
    "edit": "Edit a cell",
    "reject": "Keep the plan",
    "continue": "Continue unattended",
    "quit": "Pause",
}


def applied(record: r.Record, ledger: Ledger) -> Iterator[Json]:
    """Applies the record, and gives its messages."""
    was, talks = ledger.state.location.current, len(ledger.talks)
    # Worded first, while the ledger still holds what was chosen from.
    chosen = _worded(record, ledger) if isinstance(record, r.Decided) else ""
    fold.apply(ledger, record)
    for event in narrate(record, ledger, was):
        match event.kind, record:
            case "decision", r.Decided(action="edit", source=source):
                yield _message("decision", chosen, action="edit", source=source)
            case "decision", r.Decided(action=action):
                yield _message("decision", chosen, action=action)
            case "failure", r.Failed(failure=failure, cell=cell):
                attempt = {"source": cell.source if cell else "", "traceback": failure.traceback}
                yield _message("failure", event.text, **attempt)
            case _:
                yield _message(
                    event.kind, event.text, **(tool_details(event.tool) if event.tool else {})
                )
    match record:
        case r.Asked() | r.Restored() if ledger.turn:
            yield _message("asked", ledger.turn.message)
        case r.Answered(answer=answer):
            yield _message("decision", answer.answer, action="answer")
        case r.Ended() if len(ledger.talks) > talks:
            talk = ledger.talks[-1]
            yield _message("reply", talk.reply, html=prose_html(talk.reply), **talk_details(talk))
        case r.Ended(status=status):
            yield _message("ended", record.message or f"{STATUS_LABELS[status]}.", status=status)


def prompt(decision: Decision) -> Json:
    text = f"Step {decision.position}: {decision.title}" if decision.kind == "code" else ""
    offer = decision.model_dump(include={"candidates", "options"})
    offer["actions"] = [*decision.actions, "cancel"]
    return _message("prompt", text or decision.why, decision_id=decision.id, **offer)


def talk_details(talk: Talk) -> Json:
    return talk.model_dump(include={"status", "sources", "version"}) | {"diff": talk.diff}


def tool_details(result: ToolResult) -> Json:
    return {"tool": result.name, "arguments": result.arguments, "status": result.status}


def _worded(choice: r.Decided, ledger: Ledger) -> str:
    """As the page's controls have it, with titles in place of ids."""
    match choice.action:
        case "select_candidate":
            titles = {way.id: way.title for way in ledger.step.candidates}
            return titles.get(choice.candidate_id, choice.candidate_id)
        case "reset":
            step = ledger.step_starts()[choice.step_id].state.location.progress.steps.current
            return f"Go back to: {step.label if step else choice.step_id}"
        case "restore":
            return f"Restore version {choice.version}"
        case "regenerate":
            return f"Regenerate: {choice.feedback}"
        case "answer":
            return choice.feedback
        case "reject" if ledger.looks:
            return "Do not run it"
    return _CHOICES.get(choice.action, choice.action.capitalize())


def _message(kind: str, text: str, **details: Any) -> Json:
    return {"type": _TYPES.get(kind, "status"), "kind": kind, "text": text, **details}
