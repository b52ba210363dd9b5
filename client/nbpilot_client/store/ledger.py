"""A run's state, as it follows from its journal. No I/O: resuming is applying the records again."""

from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple, Self

import nbpilot_fsm as fsm
from nbpilot_client.kernels.outputs import shortened, text_of
from nbpilot_client.store import records as r
from nbpilot_client.store.cells import Cell, Draft
from nbpilot_fsm import Event
from nbpilot_protocols.actions import Action, Heading
from nbpilot_protocols.observation import Observation
from nbpilot_protocols.plan import Step
from nbpilot_protocols.planning import ContextFilter, ContextUpdate, OutputsTracking, PlanningReply
from nbpilot_protocols.request import Check, Failure, Feedback, Run
from nbpilot_protocols.result import Criterion
from nbpilot_protocols.states import State

MAX_EFFECTS = 20
MAX_EFFECT_CHARACTERS = 2000


@dataclass
class StepWork:
    """What is known of the current step."""

    filter: ContextFilter | None = None
    filter_is_fresh: bool = False  # a filter shapes only the next request to `/generating`
    tracking: OutputsTracking = field(default_factory=OutputsTracking)
    feedback: Feedback | None = None
    checks: dict[str, bool] = field(default_factory=dict)  # the last result of each one tried
    cells_run: int = 0
    failures: int = 0
    rejections: int = 0  # behaviors that ran well and still failed a check


@dataclass
class BehaviorWork:
    """What is known of the current behavior."""

    before: Draft
    inbox: deque[Action] = field(default_factory=deque)
    streaming: bool = False
    whole: bool = False
    void: int | None = None  # after a cut: how many actions in the inbox came before it
    done: int = 0
    sections: int = 0
    cells_run: int = 0
    last_added: str | None = None
    failure: Failure | None = None
    effects: deque[str] = field(default_factory=lambda: deque(maxlen=MAX_EFFECTS))


class Checkpoint(NamedTuple):
    """The run as a step began."""

    state: Observation
    draft: Draft
    run: Run


class Ledger:
    def __init__(self, started: r.Started) -> None:
        self.started, self.run, self.setup = started, started.run, started.setup
        paths = [file.path for file in self.run.files]
        self.state = fsm.initial({"user_problem": self.run.problem, "user_submit_files": paths})
        self.draft = Draft()
        self.step, self.behavior = StepWork(), BehaviorWork(Draft())
        self.reply: PlanningReply | None = None  # received, and not yet applied
        self.history: deque[str] = deque(maxlen=MAX_EFFECTS)
        self.measurements: dict[str, list[float]] = {}  # each metric's values, taken back or not
        self.reflections: list[str] = []
        self.checkpoints: dict[str, Checkpoint] = {}
        self.ended: r.Ended | None = None
        self.length = 1

    @classmethod
    def of(cls, started: r.Started, records: Iterable[r.Record]) -> Self:
        ledger = cls(started)
        for record in records:
            ledger.apply(record)
        return ledger

    @property
    def current_step(self) -> Step | None:
        return self.state.location.progress.steps.current

    @property
    def is_finished(self) -> bool:
        return self.ended is not None and self.state.state is State.WORKFLOW_COMPLETED

    @property
    def behavior_rewrote(self) -> bool:
        """Whether this behavior changed cells that were there, rather than only adding some."""
        stale = any(claim.status == "stale" for claim in self.draft.unfilled.values())
        return stale or self.draft.revision is not self.behavior.before.revision

    def new_id(self, prefix: str) -> str:
        """Depends on the notebook alone, so a resumed run gives its cells the same ids."""
        number = len(self.draft.cells) + 1
        while f"{prefix}-{number}" in self.draft.cells:
            number += 1
        return f"{prefix}-{number}"

    def criteria(self) -> list[Criterion]:
        """The current step's: its acceptance, and what failed and was then dropped from it."""
        step, feedback = self.current_step, self.step.feedback
        if step is None:
            return []
        standing = {check.expression for check in feedback.criteria} if feedback else set()
        return [
            Criterion(step=step.id, expression=text, passed=passed, superseded=text not in standing)
            for text, passed in self.step.checks.items()
            if text in standing or not passed
        ]

    def apply(self, record: r.Record) -> None:
        """Raises ProtocolError, and changes nothing, if the state machine refuses the record."""
        match record:
            case r.Planned(reply=reply):
                self._take_reply(reply)
            case r.Answered(answer=answer):
                self.run, self.reply = self.run.replace(answers=[*self.run.answers, answer]), None
            case r.Looked(results=results):
                self.run = self.run.replace(tool_results=self.run.tool_results + results)
                self.reply = None
            case r.Proposed():
                self._propose()
            case r.Applied():
                self._apply_reply(record.reply, record.checks)
            case r.Moved(event=event):
                self._move(fsm.fire(self.state, event))
            case r.Received(action=action):
                self.behavior.inbox.append(action)
                self.behavior.streaming = True
            case r.Generated():
                self._end_stream(record)
            case r.Withdrawn():
                self._withdraw()
            case r.Acted():
                self._act(record)
            case r.Ran(cell=cell):
                self._put(cell)
            case r.Failed():
                self._fail(record)
            case r.Checked(feedback=feedback):
                self._take_feedback(feedback)
            case r.Ended():
                self._end(record)
            case r.Resumed():
                self._resume(record)
        self.length += 1

    def _take_reply(self, reply: PlanningReply) -> None:
        self.reply = reply
        if reply.usage:
            self.run = self.run.replace(spent=self.run.spent + reply.usage)
        if reply.engine_state is not None:
            self.run = self.run.replace(engine_state=reply.engine_state)

    def _propose(self) -> None:
        assert self.reply and self.reply.context_update
        update = self.reply.context_update
        change = update.workflow_update or update.stage_steps_update
        assert change
        self.state = fsm.propose(self.state, change)
        part = "workflow_update" if update.workflow_update else "stage_steps_update"
        self.reply = self.reply.replace(context_update=update.replace(**{part: None}))

    def _apply_reply(self, reply: PlanningReply, checks: list[Check]) -> None:
        before, step = self.state.state, self.current_step
        after = fsm.apply(self.state, reply)
        if before is after.state is State.STEP_RUNNING and not reply.achieved:
            after = fsm.fire(after, Event.START_BEHAVIOR)
        if before is after.state is State.STAGE_RUNNING:
            steps = after.location.progress.steps.remaining
            after = fsm.fire(after, Event.START_STEP if steps else Event.COMPLETE_STAGE)
        if checks:
            self._take_checks(Feedback(criteria=checks))
        if step and reply.achieved and (criteria := self.criteria()):
            cell = Cell(id=self.new_id("checks"), kind="checks", step=step.id, criteria=criteria)
            self.draft.put(cell.replace(after=self.draft.last_code_id))
        if effects := (reply.context_update or ContextUpdate()).effects_update:
            self.history.clear()
            self.history.extend(map(str, effects.history))
            self.behavior.effects.clear()
            self.behavior.effects.extend(map(str, effects.current))
        self.reflections += [reply.reflection] if reply.reflection else []
        self.reply, self.run = None, self.run.replace(tool_results=[])
        self._move(after)
        if step and not reply.achieved:
            self.step.filter = reply.context_filter or self.step.filter
            self.step.filter_is_fresh = reply.context_filter is not None
            if reply.context_filter and reply.context_filter.outputs_tracking:
                self.step.tracking = reply.context_filter.outputs_tracking

    def _move(self, after: Observation) -> None:
        was, now = self.state.location.current, after.location.current
        self.state = after
        if (was.stage_id, was.step_id) != (now.stage_id, now.step_id):
            self.step = StepWork()
            if now.step_id:
                self.checkpoints[now.step_id] = Checkpoint(after, self.draft.copy(), self.run)
        if now.behavior_id and now != was:
            # The last behavior's effects stay current until this one has some of its own.
            self.behavior = BehaviorWork(self.draft.copy(), effects=self.behavior.effects)

    def _go_back(self, step_id: str) -> None:
        checkpoint = self.checkpoints[step_id]
        self.state = fsm.go_back(self.state, checkpoint.state)
        self._restore(checkpoint.draft)
        self.run = self.run.replace(engine_state=checkpoint.run.engine_state, tool_results=[])
        self.step, self.behavior, self.reply = StepWork(), BehaviorWork(self.draft.copy()), None
        while next(reversed(self.checkpoints)) != step_id:
            self.checkpoints.popitem()

    def _end_stream(self, record: r.Generated) -> None:
        if record.usage:
            self.run = self.run.replace(spent=self.run.spent + record.usage)
        self.behavior.streaming, self.behavior.whole = False, record.whole
        if not record.whole:
            self.behavior.void = len(self.behavior.inbox)

    def _withdraw(self) -> None:
        old = self.behavior
        for _ in range(old.void or 0):
            old.inbox.popleft()
        self._restore(old.before)
        self.behavior = BehaviorWork(self.draft.copy(), old.inbox, old.streaming, old.whole)

    def _restore(self, draft: Draft) -> None:
        self.draft = Draft(draft.title, draft.cells.values())

    def _act(self, record: r.Acted) -> None:
        first = self.state.state is State.BEHAVIOR_RUNNING
        running = fsm.fire(self.state, Event.START_ACTION if first else Event.NEXT_ACTION)
        self.state = fsm.fire(running, Event.COMPLETE_ACTION)
        behavior = self.behavior
        behavior.sections += isinstance(behavior.inbox.popleft(), Heading)
        behavior.done += 1
        if behavior.void:
            behavior.void -= 1
        if record.put:
            if record.put.id not in self.draft.cells and record.put.kind != "report":
                behavior.last_added = record.put.id
            self._put(record.put)
        if record.remove:
            self.draft.remove([record.remove])
        if record.move:
            self.draft.move(*record.move)
        self.draft.title = record.title or self.draft.title

    def _put(self, cell: Cell) -> None:
        old = self.draft.cells.get(cell.id)
        self.draft.put(cell)
        if cell.kind == "code" and cell.status == "ran" and old and old.status != "ran":
            self._add_effects(map(text_of, cell.outputs))
            self.behavior.cells_run += 1
        for metric, value in cell.findings.metrics.items() if cell.findings else ():
            if value not in self.measurements.setdefault(metric, []):
                self.measurements[metric].append(value)

    def _add_effects(self, texts: Iterable[str]) -> None:
        effects = self.behavior.effects
        if not self.behavior.cells_run:
            self.history.extend(effects)
            effects.clear()
        effects.extend(shortened(text, MAX_EFFECT_CHARACTERS) for text in texts)

    def _fail(self, record: r.Failed) -> None:
        behavior, failure = self.behavior, record.failure
        shown = [out for out in (record.cell.outputs if record.cell else []) if "ename" not in out]
        self._add_effects([*map(text_of, shown), failure.traceback or failure.message])
        behavior.failure = failure
        if not self.behavior_rewrote:
            self.draft.remove(id for id, cell in self.draft.cells.items() if cell.status == "new")
        else:  # it changed earlier code, which has to come back
            self._restore(behavior.before)
            behavior.cells_run = 0

    def _take_feedback(self, feedback: Feedback) -> None:
        if self.state.state is not State.BEHAVIOR_COMPLETED:
            self.state = fsm.fire(self.state, Event.COMPLETE_BEHAVIOR)
            self.run = self.run.replace(behaviors=self.run.behaviors + 1)
            self.step.cells_run, self.step.failures = feedback.cells_run or 0, feedback.failures
            self.step.rejections += not feedback.passed and not feedback.error
        self._take_checks(feedback)

    def _take_checks(self, feedback: Feedback) -> None:
        self.step.feedback = feedback
        self.step.checks |= {check.expression: check.passed for check in feedback.criteria}

    def _end(self, record: r.Ended) -> None:
        self.ended = record
        event = {"failed": Event.FAIL, "cancelled": Event.CANCEL}.get(record.status)
        if event and fsm.allows(self.state, event):
            self.state = fsm.fire(self.state, event)
        # Resuming asks again after a refusal, and keeps any other reply that was paid for.
        if record.status == "failed" or (self.reply and self.reply.stop):
            self.reply = None

    def _resume(self, record: r.Resumed) -> None:
        if self.ended and self.ended.step_failed and self.current_step:
            self._go_back(self.current_step.id)
        elif fsm.allows(self.state, Event.RESUME):
            self.state = fsm.fire(self.state, Event.RESUME)
        self.ended, self.setup = None, record.setup
        if record.max_cost is not None:
            self.run = self.run.replace(options=self.run.options.replace(max_cost=record.max_cost))
