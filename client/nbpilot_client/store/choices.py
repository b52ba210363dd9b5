"""What each of the user's decisions does to the ledger."""

import nbpilot_fsm as fsm
from nbpilot_client.store import edits, versions
from nbpilot_client.store import records as r
from nbpilot_client.store.cells import SKIPPED, Cell
from nbpilot_client.store.ledger import Ledger
from nbpilot_fsm import Event
from nbpilot_protocols import markdown
from nbpilot_protocols.request import Answer, Guidance

_UNDOING = {
    "regenerate": "regenerating",
    "select_candidate": "taking another option for",
    "skip": "skipping",
}


def apply(ledger: Ledger, choice: r.Decided) -> None:
    """The choice must be one that `decisions.refusal` allows."""
    ledger.decisions += 1
    ledger.sent_back, ledger.is_just_restored = set(), False
    step = ledger.current_step
    if step and choice.action in _UNDOING and edits.edited_in_step(ledger):
        versions.keep_before(ledger, f"{_UNDOING[choice.action]} “{step.label}”")
    match choice.action:
        case "accept" | "continue":
            _accept(ledger)
            if choice.action == "continue":
                ledger.setup = ledger.setup.replace(interactive=False)
        case "reject" if ledger.looks:
            ledger.may_run_scratch = False
        case "reject":
            ledger.move(fsm.fire(ledger.state, Event.DECLINE_PROPOSAL))
        case "answer" if ledger.reply and ledger.reply.clarification:
            answer = Answer(question=ledger.reply.clarification.question, answer=choice.feedback)
            ledger.run = ledger.run.replace(answers=[*ledger.run.answers, answer])
            ledger.reply = None
        case "edit":
            edits.apply(ledger, choice)
        case "reset":
            versions.revisit(ledger, ledger.step_starts()[choice.step_id])
        case "restore":
            versions.restore(ledger, choice.version)
        case "regenerate" if step:
            said = Guidance(step=step.id, text=choice.feedback)
            ledger.run = ledger.run.replace(guidance=[*ledger.run.guidance, said])
            # Feedback on a step's first code goes to the planner, which may change more than that.
            is_first = ledger.state.location.current.behavior_iteration == 1
            ledger.go_back(ledger.step_starts()[step.id] if is_first else ledger.checkpoints[-1])
        case "select_candidate" if step:
            ledger.run = ledger.run.replace(choices=[*ledger.run.choices, choice.candidate_id])
            ledger.go_back(ledger.step_starts()[step.id])
        case "skip" if step:
            ledger.go_back(ledger.step_starts()[step.id])
            ledger.skipped.append(step.id)
            if choice.edition:
                text = f"**The step “{markdown.text(step.label)}” was skipped.**"
                note = Cell(id=f"{SKIPPED}{step.id}", kind="markdown", step=step.id, source=text)
                ledger.draft.put(note)
            ledger.move(fsm.fire(ledger.state, Event.COMPLETE_STEP))


def _accept(ledger: Ledger) -> None:
    if ledger.looks:
        ledger.may_run_scratch = True
    elif fsm.allows(ledger.state, Event.ACCEPT_PROPOSAL):
        ledger.move(fsm.fire(ledger.state, Event.ACCEPT_PROPOSAL))
    else:
        ledger.behavior.accepted, ledger.behavior.setback = True, None
