"""What each record does to the ledger. Stored runs depend on it: see `records`."""

from collections.abc import Iterable
from dataclasses import replace

import nbpilot_fsm as fsm
from nbpilot_client.kernels.outputs import shortened, text_of
from nbpilot_client.store import choices, edits, turns, versions
from nbpilot_client.store import records as r
from nbpilot_client.store.cells import Cell, Draft
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.work import (
    BehaviorWork,
    effects,
)
from nbpilot_fsm import Event
from nbpilot_protocols.feedback import Feedback
from nbpilot_protocols.planning import ContextUpdate, PlanningReply
from nbpilot_protocols.result import Usage
from nbpilot_protocols.states import State

MAX_EFFECT_CHARACTERS = 2000


def apply(ledger: Ledger, record: r.Record) -> None:
    """Raises ProtocolError, and changes nothing, if the state machine refuses the record."""
    match record:
        case r.Started():  # a run that had to ask which tables to fetch begins anew, with them
            ledger.begin(record)
        case r.Received(action=action):
            ledger.behavior.actions.append(action)
            ledger.behavior.streaming = True
        case r.Acted():
            _act(ledger, record)
        case r.Ran(cell=cell):
            _put(ledger, cell)
        case r.Planned(reply=reply):
            _take_reply(ledger, reply)
        case r.Spent(usage=usage):
            _spend(ledger, usage)
        case r.Answered(answer=answer):
            ledger.run, ledger.reply = (
                ledger.run.replace(answers=[*ledger.run.answers, answer]),
                None,
            )
        case r.Specified(specs=specs):
            ledger.run, ledger.reply = ledger.run.replace(specs=specs), None
        case r.SentBack(step_id=step_id):
            _send_back(ledger, step_id)
        case r.Looked(results=results):
            ledger.run = ledger.run.replace(tool_results=ledger.run.tool_results + results)
            ledger.reply, ledger.looks = None, []
        case r.Proposed():
            _propose(ledger)
        case r.Applied():
            _apply_reply(ledger, record)
        case r.Moved(event=event):
            ledger.move(fsm.fire(ledger.state, event))
        case r.Generated():
            _end_stream(ledger, record)
        case r.Withdrawn():
            _withdraw(ledger)
        case r.Failed():
            _fail(ledger, record)
        case r.Checked(feedback=feedback):
            _take_feedback(ledger, feedback)
        case r.Decided():
            choices.apply(ledger, record)
        case r.HandedBack(failure=failure):
            edits.hand_back(ledger, failure)
        case r.Ended():
            _end(ledger, record)
        case r.Resumed():
            _resume(ledger, record)
        case r.Attached(address=address):
            ledger.address = address
        case r.Verified():
            ledger.verdict = record
        case r.Adopted():
            ledger.draft, ledger.is_rerun = Draft(record.title, record.cells), True
            ledger.state = fsm.without_steps(ledger.state)
    turns.apply(ledger, record)
    ledger.length += 1


def _spend(ledger: Ledger, usage: Usage | None) -> None:
    if usage:
        ledger.run = ledger.run.replace(spent=ledger.run.spent + usage)


def _take_reply(ledger: Ledger, reply: PlanningReply) -> None:
    ledger.reply = reply
    _spend(ledger, reply.usage)
    if reply.reading and not ledger.turn:
        ledger.reading = reply.reading
    _remember(ledger, reply)
    if reply.stop or reply.clarification:
        ledger.looks = []


def _remember(ledger: Ledger, reply: PlanningReply | r.Generated) -> None:
    ledger.looks, ledger.may_run_scratch = reply.tool_calls or [], None
    if reply.engine_state is not None:
        ledger.run = ledger.run.replace(engine_state=reply.engine_state)
    if reply.tool_results:
        ledger.run = ledger.run.replace(tool_results=ledger.run.tool_results + reply.tool_results)


def _send_back(ledger: Ledger, step_id: str) -> None:
    """An `engine_state` that came with the order is kept, so that the planner knows why."""
    kept = ledger.reply and ledger.reply.engine_state
    ledger.sent_back.add(step_id)
    versions.revisit(ledger, ledger.step_starts()[step_id])
    if kept is not None:
        ledger.run = ledger.run.replace(engine_state=kept)


def _propose(ledger: Ledger) -> None:
    assert ledger.reply and ledger.reply.context_update
    update = ledger.reply.context_update
    change = update.workflow_update or update.stage_steps_update
    assert change
    ledger.state = fsm.propose(ledger.state, change)
    part = "workflow_update" if update.workflow_update else "stage_steps_update"
    ledger.reply = ledger.reply.replace(context_update=update.replace(**{part: None}))


def _apply_reply(ledger: Ledger, record: r.Applied) -> None:
    reply, before, step = record.reply, ledger.state.state, ledger.current_step
    after = fsm.apply(ledger.state, reply)
    if before is after.state is State.STEP_RUNNING and not reply.achieved:
        after = fsm.fire(after, Event.START_BEHAVIOR)
    if before is after.state is State.STAGE_RUNNING:
        steps = after.location.progress.steps.remaining
        after = fsm.fire(after, Event.START_STEP if steps else Event.COMPLETE_STAGE)
    if record.checks:
        _take_checks(ledger, Feedback(criteria=record.checks))
    if step and reply.achieved and (criteria := ledger.criteria()):
        cell = Cell(id=ledger.new_id("checks"), kind="checks", step=step.id, criteria=criteria)
        ledger.draft.put(cell.replace(after=ledger.draft.last_code_id))
    if step and not reply.achieved:
        _prepare_behavior(ledger, reply)
    if given := (reply.context_update or ContextUpdate()).effects_update:
        ledger.effects, ledger.earlier_effects = effects(), effects()
        ledger.effects.extend(map(str, given.current))
        ledger.earlier_effects.extend(map(str, given.history))
    ledger.reflections += [reply.reflection] if reply.reflection else []
    ledger.reply = None
    if not ledger.turn:  # a follow-up may cite what it retrieved before an edit
        ledger.run = ledger.run.replace(tool_results=[])
    ledger.move(after)


def _prepare_behavior(ledger: Ledger, reply: PlanningReply) -> None:
    step, rules = ledger.step, reply.context_filter
    step.why = " ".join(filter(None, (reply.explanation, reply.user_message))) or step.why
    step.candidates, step.is_strict = reply.candidates or [], step.is_strict or reply.strict
    step.filter, step.filter_is_fresh = rules or step.filter, rules is not None
    step.tracking = (rules and rules.outputs_tracking) or step.tracking


def _end_stream(ledger: Ledger, record: r.Generated) -> None:
    _spend(ledger, record.usage)
    _remember(ledger, record)
    if record.whole and not ledger.turn:  # they were for writing these cells
        ledger.run = ledger.run.replace(tool_results=[])
    ledger.behavior.streaming, ledger.behavior.whole = False, record.whole
    if not record.whole:
        ledger.behavior.void = len(ledger.behavior.actions)


def _withdraw(ledger: Ledger) -> None:
    old, point = ledger.behavior, ledger.checkpoints[-1]
    ledger.behavior = BehaviorWork(old.actions[old.void :], 0, old.streaming, old.whole)
    ledger.draft = point.draft.renewed()
    ledger.checkpoints[-1] = replace(point, draft=ledger.draft.copy(), behavior=ledger.behavior)


def _act(ledger: Ledger, record: r.Acted) -> None:
    first = ledger.state.state is State.BEHAVIOR_RUNNING
    running = fsm.fire(ledger.state, Event.START_ACTION if first else Event.NEXT_ACTION)
    ledger.state = fsm.fire(running, Event.COMPLETE_ACTION)
    behavior = ledger.behavior
    if cell := record.put:
        if cell.id not in ledger.draft.cells and cell.kind != "report":
            behavior.last_added = cell.id
        behavior.placed[cell.id] = behavior.done
        if behavior.done in behavior.edits:
            cell = cell.replace(original=behavior.edits[behavior.done])
        _put(ledger, cell)
    if record.remove:
        ledger.draft.remove([record.remove])
    if steps := record.remove_steps:
        ledger.draft.remove(id for id, cell in ledger.draft.cells.items() if cell.step in steps)
    if record.move:
        ledger.draft.move(*record.move)
    ledger.draft.title = record.title or ledger.draft.title
    behavior.done += 1


def _put(ledger: Ledger, cell: Cell) -> None:
    old = ledger.draft.cells.get(cell.id)
    if cell.report and cell.flaw:  # no action can replace a report, so it has to be sent again
        ledger.behavior.lost_reports.append(cell.flaw)
        ledger.draft.remove([cell.id])
        return
    ledger.draft.put(cell)
    if cell.kind == "code" and cell.status == "ran" and old and old.status != "ran":
        _add_effects(ledger, map(text_of, cell.outputs))
        ledger.behavior.cells_run += 1
    if cell.status == "ran" and cell.findings:
        ledger.tables.update(cell.findings.tables.values())
        for metric, value in cell.findings.metrics.items():
            seen = ledger.scores.setdefault(metric, [])
            # The same score again is a replay, unless the user has changed the analysis.
            if value not in seen or metric not in ledger.first_scores:
                seen.append(value)
            ledger.first_scores.setdefault(metric, value)


def _add_effects(ledger: Ledger, texts: Iterable[str]) -> None:
    # The last behavior's effects stay current until this one has some of its own.
    if not ledger.behavior.cells_run:
        ledger.earlier_effects.extend(ledger.effects)
        ledger.effects.clear()
    ledger.effects.extend(shortened(text, MAX_EFFECT_CHARACTERS) for text in texts)


def _fail(ledger: Ledger, record: r.Failed) -> None:
    behavior, failure = ledger.behavior, record.failure
    shown = [out for out in (record.cell.outputs if record.cell else []) if "ename" not in out]
    _add_effects(ledger, [*map(text_of, shown), failure.traceback or failure.message])
    behavior.failure, behavior.failed_cell = failure, record.cell
    if ledger.behavior_rewrote or ledger.turn:  # half of an edit is of no use
        ledger.draft = ledger.checkpoints[-1].draft.renewed()
        behavior.cells_run = 0
    else:
        ledger.draft.remove(id for id, cell in ledger.draft.cells.items() if cell.status == "new")


def _take_feedback(ledger: Ledger, feedback: Feedback) -> None:
    if ledger.state.state is not State.BEHAVIOR_COMPLETED:
        ledger.state = fsm.fire(ledger.state, Event.COMPLETE_BEHAVIOR)
        ledger.run = ledger.run.replace(behaviors=ledger.run.behaviors + 1)
        ledger.step.cells_run, ledger.step.failures = feedback.cells_run or 0, feedback.failures
        ledger.step.rejections += not feedback.passed and not feedback.error
    _take_checks(ledger, feedback)


def _take_checks(ledger: Ledger, feedback: Feedback) -> None:
    ledger.step.feedback = feedback
    # A follow-up's failed edit was taken back, and its criteria go with it.
    if not (ledger.turn and feedback.error):
        ledger.step.checks |= {check.expression: check.passed for check in feedback.criteria}


def _end(ledger: Ledger, record: r.Ended) -> None:
    ledger.ended = record
    event = {"failed": Event.FAIL, "cancelled": Event.CANCEL}.get(record.status)
    if event and fsm.allows(ledger.state, event):
        ledger.state = fsm.fire(ledger.state, event)
    # Resuming asks again after a refusal, and keeps any other reply that was paid for.
    if record.status == "failed" or (ledger.reply and ledger.reply.stop):
        ledger.reply, ledger.looks = None, []
    if record.is_complete and not ledger.turn:
        ledger.stale = []
        deed = ledger.last_deed
        versions.keep(ledger, f"Finished, after {deed}" if deed else "The finished run")


def _resume(ledger: Ledger, record: r.Resumed) -> None:
    if ledger.ended and ledger.ended.step_failed and ledger.current_step:
        ledger.go_back(ledger.step_starts()[ledger.current_step.id])
    elif fsm.allows(ledger.state, Event.RESUME):
        ledger.state = fsm.fire(ledger.state, Event.RESUME)
    ledger.setup, ledger.sent_back = record.setup, set()
    if not ledger.is_finished:
        ledger.ended = None
    if record.libraries is not None:
        options = ledger.run.options.replace(libraries=record.libraries)
        ledger.run = ledger.run.replace(options=options)
    if record.max_cost is not None:
        ledger.run = ledger.run.replace(
            options=ledger.run.options.replace(max_cost=record.max_cost)
        )
