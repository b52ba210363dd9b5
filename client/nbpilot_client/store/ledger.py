"""A run's state, as it follows from its journal. No I/O: resuming is applying the records again."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Self

import nbpilot_fsm as fsm
from nbpilot_client.kernels.outputs import shortened, text_of
from nbpilot_client.store import choices, turns
from nbpilot_client.store import records as r
from nbpilot_client.store.cells import Cell, Draft
from nbpilot_client.store.work import (
    BehaviorWork,
    Checkpoint,
    StepWork,
    Talk,
    Turn,
    Version,
    effects,
)
from nbpilot_fsm import Event
from nbpilot_protocols.feedback import Feedback
from nbpilot_protocols.observation import Observation
from nbpilot_protocols.plan import Step
from nbpilot_protocols.planning import ContextUpdate, PlanningReply
from nbpilot_protocols.result import Criterion, Findings, Usage
from nbpilot_protocols.specs import Reading
from nbpilot_protocols.states import State

MAX_EFFECT_CHARACTERS = 2000


class Ledger:
    def __init__(self, started: r.Started) -> None:
        self.started, self.run, self.setup = started, started.run, started.setup
        paths = [file.path for file in self.run.files]
        self.state = fsm.initial({"user_problem": self.run.problem, "user_submit_files": paths})
        self.draft = Draft()
        self.step, self.behavior = StepWork(), BehaviorWork()
        self.reply: PlanningReply | None = None  # received, and not yet applied
        self.reading: Reading | None = None
        self.effects, self.earlier_effects = effects(), effects()
        self.reflections: list[str] = []
        self.checkpoints: list[Checkpoint] = []
        self.scores: dict[str, list[float]] = {}  # each look at the holdout, taken back or not
        self.first_scores: dict[str, float] = {}  # since the user last changed the analysis
        self.decisions = 0
        self.sent_back: set[str] = set()  # the steps, since the user last had a say
        self.tables: set[str] = set()  # the path of each one ever reported
        self.skipped: list[str] = []
        self.stale: list[Cell] = []  # what the user went back over, until it is redone
        self.versions: list[Version] = []
        self.turn: Turn | None = None
        self.talks: list[Talk] = []
        self.is_rerun = False
        self.address: str | None = None
        self.verdict: r.Verified | None = None
        self.ended: r.Ended | None = None
        self.length = 1

    @classmethod
    def of(cls, started: r.Started, records: Iterable[r.Record]) -> Self:
        ledger = cls(started)
        for record in records:
            ledger.apply(record)
        return ledger

    @classmethod
    def committed(cls, started: r.Started, records: Iterable[r.Record]) -> Self:
        """For a reader: without a follow-up that is under way, or that a kill cut short."""
        ledger = cls.of(started, records)
        if ledger.turn:
            ledger.apply(r.Ended(status="cancelled"))
        return ledger

    @property
    def current_step(self) -> Step | None:
        return self.state.location.progress.steps.current

    @property
    def is_finished(self) -> bool:
        return self.ended is not None and self.ended.is_complete

    @property
    def engine(self) -> str:
        return self.turn.engine if self.turn else self.started.engine

    @property
    def findings(self) -> Findings:
        found = self.draft.findings
        return (
            found.replace(specs=self.reading.specs) if self.reading and not found.specs else found
        )

    @property
    def question(self) -> str:
        """What was asked. Specs overrule the problem's words, so then both are told."""
        problem = self.run.problem
        given = " ".join(self.reading.descriptions) if self.reading and self.run.specs else ""
        return f"{problem} (Specified as: {given})" if problem and given else problem or given

    @property
    def is_opening_turn(self) -> bool:
        """In a follow-up's own step, rather than in one that its planner added."""
        return self.turn is not None and self.turn.step_id == self.state.location.current.step_id

    @property
    def behavior_rewrote(self) -> bool:
        """Whether this behavior changed cells that were there, rather than only adding some."""
        stale = any(claim.status == "stale" for claim in self.draft.unfilled.values())
        return stale or self.draft.revision is not self.checkpoints[-1].draft.revision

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
            case r.Received(action=action):
                self.behavior.actions.append(action)
                self.behavior.streaming = True
            case r.Acted():
                self._act(record)
            case r.Ran(cell=cell):
                self._put(cell)
            case r.Planned(reply=reply):
                self._take_reply(reply)
            case r.Answered(answer=answer):
                self.run, self.reply = self.run.replace(answers=[*self.run.answers, answer]), None
            case r.Specified(specs=specs):
                self.run, self.reply = self.run.replace(specs=specs), None
            case r.SentBack(step_id=step_id):
                self.sent_back.add(step_id)
                choices.revisit(self, self.step_starts()[step_id])
            case r.Looked(results=results):
                self.run = self.run.replace(tool_results=self.run.tool_results + results)
                self.reply = None
            case r.Proposed():
                self._propose()
            case r.Applied():
                self._apply_reply(record)
            case r.Moved(event=event):
                self.move(fsm.fire(self.state, event))
            case r.Generated():
                self._end_stream(record)
            case r.Withdrawn():
                self._withdraw()
            case r.Failed():
                self._fail(record)
            case r.Checked(feedback=feedback):
                self._take_feedback(feedback)
            case r.Decided():
                choices.apply(self, record)
            case r.Ended():
                self._end(record)
            case r.Resumed():
                self._resume(record)
            case r.Attached(address=address):
                self.address = address
            case r.Verified():
                self.verdict = record
            case r.Adopted():
                self.draft, self.is_rerun = Draft(record.title, record.cells), True
                self.state = fsm.without_steps(self.state)
        turns.apply(self, record)
        self.length += 1

    def move(self, after: Observation) -> None:
        was, now = self.state.location.current, after.location.current
        self.state = after
        if (was.stage_id, was.step_id) != (now.stage_id, now.step_id):
            self.step = StepWork()
            self.stale = [cell for cell in self.stale if cell.step != was.step_id]
            if now.step_id:
                self.checkpoints.append(self.checkpoint())
        if now.behavior_id and now != was:
            self.behavior = BehaviorWork()
            self.checkpoints.append(replace(self.checkpoint(), behavior=self.behavior))

    def checkpoint(self) -> Checkpoint:
        step = replace(self.step, checks=dict(self.step.checks))
        return Checkpoint(self.state, self.draft.copy(), self.run.engine_state, step)

    def step_starts(self) -> dict[str, Checkpoint]:
        starts = (point for point in self.checkpoints if point.behavior is None)
        return {str(point.state.location.current.step_id): point for point in starts}

    def go_back(self, point: Checkpoint) -> None:
        self.state = fsm.go_back(self.state, point.state)
        self.draft, self.reply, self.ended = point.draft.renewed(), None, None
        self.run = self.run.replace(engine_state=point.engine_state, tool_results=[])
        self.step = replace(point.step, checks=dict(point.step.checks))
        self.behavior = BehaviorWork()
        place = next((at for at, other in enumerate(self.checkpoints) if other is point), None)
        if place is not None:
            behavior = point.behavior and self.behavior
            self.checkpoints[place:] = [replace(self.checkpoint(), behavior=behavior)]

    def keep_version(self, label: str) -> int | None:
        """The number of the new version, or None if the notebook is as in the last one."""
        if self.versions and self.versions[-1].draft.cells == self.draft.cells:
            return None
        self.versions.append(Version(label, self.draft.copy(), self.is_finished))
        self.verdict = None
        return len(self.versions)

    def _spend(self, usage: Usage | None) -> None:
        if usage:
            self.run = self.run.replace(spent=self.run.spent + usage)

    def _take_reply(self, reply: PlanningReply) -> None:
        self.reply = reply
        self._spend(reply.usage)
        if reply.reading and not self.turn:
            self.reading = reply.reading
        if reply.engine_state is not None:
            self.run = self.run.replace(engine_state=reply.engine_state)
        if reply.tool_results:
            self.run = self.run.replace(tool_results=self.run.tool_results + reply.tool_results)

    def _propose(self) -> None:
        assert self.reply and self.reply.context_update
        update = self.reply.context_update
        change = update.workflow_update or update.stage_steps_update
        assert change
        self.state = fsm.propose(self.state, change)
        part = "workflow_update" if update.workflow_update else "stage_steps_update"
        self.reply = self.reply.replace(context_update=update.replace(**{part: None}))

    def _apply_reply(self, record: r.Applied) -> None:
        reply, before, step = record.reply, self.state.state, self.current_step
        after = fsm.apply(self.state, reply)
        if before is after.state is State.STEP_RUNNING and not reply.achieved:
            after = fsm.fire(after, Event.START_BEHAVIOR)
        if before is after.state is State.STAGE_RUNNING:
            steps = after.location.progress.steps.remaining
            after = fsm.fire(after, Event.START_STEP if steps else Event.COMPLETE_STAGE)
        if record.checks:
            self._take_checks(Feedback(criteria=record.checks))
        if step and reply.achieved and (criteria := self.criteria()):
            cell = Cell(id=self.new_id("checks"), kind="checks", step=step.id, criteria=criteria)
            self.draft.put(cell.replace(after=self.draft.last_code_id))
        if step and not reply.achieved:
            self._prepare_behavior(reply)
        if given := (reply.context_update or ContextUpdate()).effects_update:
            self.effects, self.earlier_effects = effects(), effects()
            self.effects.extend(map(str, given.current))
            self.earlier_effects.extend(map(str, given.history))
        self.reflections += [reply.reflection] if reply.reflection else []
        self.reply = None
        if not self.turn:  # a follow-up may cite what it retrieved before an edit
            self.run = self.run.replace(tool_results=[])
        self.move(after)

    def _prepare_behavior(self, reply: PlanningReply) -> None:
        step, rules = self.step, reply.context_filter
        step.why = " ".join(filter(None, (reply.explanation, reply.user_message))) or step.why
        step.candidates = reply.candidates or []
        step.filter, step.filter_is_fresh = rules or step.filter, rules is not None
        step.tracking = (rules and rules.outputs_tracking) or step.tracking

    def _end_stream(self, record: r.Generated) -> None:
        self._spend(record.usage)
        self.behavior.streaming, self.behavior.whole = False, record.whole
        if not record.whole:
            self.behavior.void = len(self.behavior.actions)

    def _withdraw(self) -> None:
        old, point = self.behavior, self.checkpoints[-1]
        self.behavior = BehaviorWork(old.actions[old.void :], 0, old.streaming, old.whole)
        self.draft = point.draft.renewed()
        self.checkpoints[-1] = replace(point, draft=self.draft.copy(), behavior=self.behavior)

    def _act(self, record: r.Acted) -> None:
        first = self.state.state is State.BEHAVIOR_RUNNING
        running = fsm.fire(self.state, Event.START_ACTION if first else Event.NEXT_ACTION)
        self.state = fsm.fire(running, Event.COMPLETE_ACTION)
        behavior = self.behavior
        if cell := record.put:
            if cell.id not in self.draft.cells and cell.kind != "report":
                behavior.last_added = cell.id
            behavior.placed[cell.id] = behavior.done
            self._put(cell)
        if record.remove:
            self.draft.remove([record.remove])
        if steps := record.remove_steps:
            self.draft.remove(id for id, cell in self.draft.cells.items() if cell.step in steps)
        if record.move:
            self.draft.move(*record.move)
        self.draft.title = record.title or self.draft.title
        behavior.done += 1

    def _put(self, cell: Cell) -> None:
        old = self.draft.cells.get(cell.id)
        self.draft.put(cell)
        if cell.kind == "code" and cell.status == "ran" and old and old.status != "ran":
            self._add_effects(map(text_of, cell.outputs))
            self.behavior.cells_run += 1
        if cell.status == "ran" and cell.findings:
            self.tables.update(cell.findings.tables.values())
            for metric, value in cell.findings.metrics.items():
                seen = self.scores.setdefault(metric, [])
                # The same score again is a replay, unless the user has changed the analysis.
                if value not in seen or metric not in self.first_scores:
                    seen.append(value)
                self.first_scores.setdefault(metric, value)

    def _add_effects(self, texts: Iterable[str]) -> None:
        # The last behavior's effects stay current until this one has some of its own.
        if not self.behavior.cells_run:
            self.earlier_effects.extend(self.effects)
            self.effects.clear()
        self.effects.extend(shortened(text, MAX_EFFECT_CHARACTERS) for text in texts)

    def _fail(self, record: r.Failed) -> None:
        behavior, failure = self.behavior, record.failure
        shown = [out for out in (record.cell.outputs if record.cell else []) if "ename" not in out]
        self._add_effects([*map(text_of, shown), failure.traceback or failure.message])
        behavior.failure = failure
        if self.behavior_rewrote or self.turn:  # half of an edit is of no use
            self.draft = self.checkpoints[-1].draft.renewed()
            behavior.cells_run = 0
        else:
            self.draft.remove(id for id, cell in self.draft.cells.items() if cell.status == "new")

    def _take_feedback(self, feedback: Feedback) -> None:
        if self.state.state is not State.BEHAVIOR_COMPLETED:
            self.state = fsm.fire(self.state, Event.COMPLETE_BEHAVIOR)
            self.run = self.run.replace(behaviors=self.run.behaviors + 1)
            self.step.cells_run, self.step.failures = feedback.cells_run or 0, feedback.failures
            self.step.rejections += not feedback.passed and not feedback.error
        self._take_checks(feedback)

    def _take_checks(self, feedback: Feedback) -> None:
        self.step.feedback = feedback
        # A follow-up's failed edit was taken back, and its criteria go with it.
        if not (self.turn and feedback.error):
            self.step.checks |= {check.expression: check.passed for check in feedback.criteria}

    def _end(self, record: r.Ended) -> None:
        self.ended = record
        event = {"failed": Event.FAIL, "cancelled": Event.CANCEL}.get(record.status)
        if event and fsm.allows(self.state, event):
            self.state = fsm.fire(self.state, event)
        # Resuming asks again after a refusal, and keeps any other reply that was paid for.
        if record.status == "failed" or (self.reply and self.reply.stop):
            self.reply = None
        if record.is_complete and not self.turn:
            self.stale = []
            self.keep_version("The finished run")

    def _resume(self, record: r.Resumed) -> None:
        if self.ended and self.ended.step_failed and self.current_step:
            self.go_back(self.step_starts()[self.current_step.id])
        elif fsm.allows(self.state, Event.RESUME):
            self.state = fsm.fire(self.state, Event.RESUME)
        self.setup, self.sent_back = record.setup, set()
        if not self.is_finished:
            self.ended = None
        if record.max_cost is not None:
            self.run = self.run.replace(options=self.run.options.replace(max_cost=record.max_cost))
