"""What each of the user's decisions does to the ledger."""

import nbpilot_fsm as fsm
from nbpilot_client.store import records as r
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.work import Checkpoint
from nbpilot_fsm import Event
from nbpilot_protocols.actions import Action, Add, ReplaceCell
from nbpilot_protocols.request import Answer, Guidance

PENDING = "pending-"  # and the index of its action: the id of a cell that is not yet added


def apply(ledger: Ledger, choice: r.Decided) -> None:
    """The choice must be one that `decisions.refusal` allows."""
    ledger.decisions += 1
    ledger.sent_back = set()
    step = ledger.current_step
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
            _edit(ledger, choice.cell_id, choice.source)
        case "reset":
            revisit(ledger, ledger.step_starts()[choice.step_id])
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
            ledger.move(fsm.fire(ledger.state, Event.COMPLETE_STEP))


def origin_of(ledger: Ledger, cell_id: str) -> Checkpoint | None:
    """The start of the behavior that last wrote this cell, outside any follow-up."""
    if ledger.draft.cells[cell_id].step not in ledger.step_starts():
        return None  # a follow-up wrote it, perhaps under the id of a cell that it deleted
    written = (point for point in reversed(ledger.checkpoints) if point.behavior)
    return next((p for p in written if p.behavior and cell_id in p.behavior.placed), None)


def _accept(ledger: Ledger) -> None:
    if ledger.looks:
        ledger.may_run_scratch = True
    elif fsm.allows(ledger.state, Event.ACCEPT_PROPOSAL):
        ledger.move(fsm.fire(ledger.state, Event.ACCEPT_PROPOSAL))
    else:
        ledger.behavior.accepted = True


def _edit(ledger: Ledger, cell_id: str, source: str) -> None:
    cell = ledger.draft.cells.get(cell_id)
    if cell is None:
        actions, index = ledger.behavior.actions, int(cell_id.removeprefix(PENDING))
        actions[index] = _rewritten(actions[index], source)
    elif cell.kind == "markdown":
        _keep_version(ledger)
        cell = cell.replace(source=source, template=None, after=None, flaw=None)
        ledger.draft.put(cell.replace(status="ran"))
        ledger.draft.is_altered = True  # before the version is kept
        if ledger.is_finished:
            ledger.keep_version("Edited by hand")
    else:
        # Its behavior is done again as it was, but for this cell. All after it is planned anew.
        point = origin_of(ledger, cell_id)
        assert point and point.behavior
        actions, index = list(point.behavior.actions), point.behavior.placed[cell_id]
        actions[index] = _rewritten(actions[index], source)
        revisit(ledger, point)
        behavior = ledger.behavior
        behavior.actions, behavior.whole, behavior.accepted = actions, True, True
    ledger.draft.is_altered = True


def _rewritten(action: Action, source: str) -> Action:
    assert isinstance(action, Add | ReplaceCell)
    return action.replace(content=source)


def revisit(ledger: Ledger, point: Checkpoint) -> None:
    _keep_version(ledger)
    undone = [cell for cell in ledger.draft.cells.values() if cell.id not in point.draft.cells]
    ledger.stale = [cell.replace(status="stale") for cell in undone] + ledger.stale
    ledger.go_back(point)
    still_behind = ledger.step_starts().keys() - {point.state.location.current.step_id}
    ledger.skipped = [step_id for step_id in ledger.skipped if step_id in still_behind]
    ledger.first_scores = dict(ledger.draft.findings.metrics)


def _keep_version(ledger: Ledger) -> None:
    if ledger.draft.cells:
        ledger.keep_version("Before going back")
