"""A run's state.

The journal is the truth, and the ledger is what follows from it: `fold.apply` takes the records
one by one, with no I/O and no clock. A live run applies each record as it appends it, and `resume`
applies them all again, so the two cannot differ, and nothing else needs to be saved. The place in
the plan moves only through `fsm`.

Nothing is ever taken out of the journal, so undoing is a record too. A checkpoint is kept as each
step and behavior begins, which is cheap since cells and states are immutable. Going back,
regenerating and undoing a follow-up each restore one. What was spent and what the user said are
no part of a checkpoint, and so outlive going back.
"""

from dataclasses import replace

import nbpilot_fsm as fsm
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
from nbpilot_protocols.observation import Observation
from nbpilot_protocols.plan import Step
from nbpilot_protocols.planning import PlanningReply, ToolCall
from nbpilot_protocols.profile import FileProfile
from nbpilot_protocols.result import Criterion, Findings
from nbpilot_protocols.specs import Reading


class Ledger:
    def __init__(self, started: r.Started) -> None:
        self.length = 1
        self.begin(started)

    def begin(self, started: r.Started) -> None:
        self.started, self.run, self.setup = started, started.run, started.setup
        paths = [file.path for file in self.run.files]
        self.state = fsm.initial({"user_problem": self.run.problem, "user_submit_files": paths})
        self.draft = Draft()
        self.step, self.behavior = StepWork(), BehaviorWork()
        self.reply: PlanningReply | None = None  # received, and not yet applied
        self.looks: list[ToolCall] = []  # asked for, and not yet taken
        self.may_run_scratch: bool | None = None  # what the user said to those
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
        self.last_deed = ""  # what the user did that made a version, in words
        self.is_just_restored = False  # so the run's files may still be another version's
        self.turn: Turn | None = None
        self.talks: list[Talk] = []
        self.is_rerun = False
        self.address: str | None = None
        self.verdict: r.Verified | None = None
        self.ended: r.Ended | None = None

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
    def files_as_read(self) -> list[FileProfile]:
        """A history reads each table whole and by itself, so no note on making `df` is true."""
        specs, files = self.findings.specs, self.run.files
        if not (specs and all(spec.kind == "predict" and spec.entity for spec in specs)):
            return files
        tables = (table for file in files for table in (file, *file.other_sheets))
        return [table.replace(warnings=table.own_warnings, sample=None) for table in tables]

    @property
    def question(self) -> str:
        """What was asked. Specs overrule the problem's words, so then both are told."""
        problem = self.run.problem
        given = "; ".join(self.reading.descriptions) if self.reading and self.run.specs else ""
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
        run = self.run
        return Checkpoint(
            self.state, self.draft.copy(), run.engine_state, step, run.choices, run.guidance
        )

    def step_starts(self) -> dict[str, Checkpoint]:
        starts = (point for point in self.checkpoints if point.behavior is None)
        return {str(point.state.location.current.step_id): point for point in starts}

    def go_back(self, point: Checkpoint) -> None:
        self.state = fsm.go_back(self.state, point.state)
        self.draft, self.reply, self.ended, self.looks = point.draft.renewed(), None, None, []
        self.run = self.run.replace(engine_state=point.engine_state, tool_results=[])
        self.step = replace(point.step, checks=dict(point.step.checks))
        self.behavior = BehaviorWork()
        place = next((at for at, other in enumerate(self.checkpoints) if other is point), None)
        if place is not None:
            behavior = point.behavior and self.behavior
            self.checkpoints[place:] = [replace(self.checkpoint(), behavior=behavior)]
