"""The parts of the ledger that belong to one step, one behavior or one follow-up."""

from collections import deque
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from nbpilot_client.store import records as r
from nbpilot_client.store.cells import Cell, Draft
from nbpilot_protocols.actions import Action
from nbpilot_protocols.conversation import Exchange, Source, ToolResult
from nbpilot_protocols.feedback import Failure, Feedback
from nbpilot_protocols.observation import Observation
from nbpilot_protocols.planning import Candidate, ContextFilter, OutputsTracking
from nbpilot_protocols.request import Guidance
from nbpilot_protocols.result import Status

MAX_EFFECTS = 20


@dataclass
class StepWork:
    why: str = ""
    candidates: list[Candidate] = field(default_factory=list)
    filter: ContextFilter | None = None
    filter_is_fresh: bool = False  # a filter shapes only the next request to `/generating`
    tracking: OutputsTracking = field(default_factory=OutputsTracking)
    feedback: Feedback | None = None
    checks: dict[str, bool] = field(default_factory=dict)  # the last result of each one tried
    is_strict: bool = False
    cells_run: int = 0
    failures: int = 0
    rejections: int = 0  # behaviors that ran well and still failed a check


class Setback(NamedTuple):
    """Why edited cells were handed back."""

    action: int  # the index of the one at fault
    failure: Failure
    attempt: Cell | None


@dataclass
class BehaviorWork:
    actions: list[Action] = field(default_factory=list)
    done: int = 0
    streaming: bool = False
    whole: bool = False
    void: int | None = None  # after a cut: how many of the actions came before it
    accepted: bool = False
    placed: dict[str, int] = field(default_factory=dict)  # the action that wrote each cell
    cells_run: int = 0
    last_added: str | None = None
    failure: Failure | None = None
    failed_cell: Cell | None = None
    lost_reports: list[Failure] = field(default_factory=list)
    edits: dict[int, str] = field(default_factory=dict)  # what each edited action held at first
    setback: Setback | None = None

    def copy(self) -> "BehaviorWork":
        return replace(
            self, actions=list(self.actions), placed=dict(self.placed), edits=dict(self.edits)
        )

    @property
    def next_action(self) -> Action | None:
        is_due = self.done < len(self.actions) and not self.failure
        return self.actions[self.done] if is_due else None


@dataclass
class Checkpoint:
    """The run as a step or a behavior began."""

    state: Observation
    draft: Draft
    engine_state: Any
    step: StepWork
    choices: list[str]  # these two outlive going back, and only a restored version takes them up
    guidance: list[Guidance]
    behavior: BehaviorWork | None = None  # for a behavior: the one that began here

    @property
    def step_title(self) -> str:
        step = self.state.location.progress.steps.current
        return step.label if step else ""


class Version(NamedTuple):
    label: str
    point: Checkpoint
    is_complete: bool
    checkpoints: list[Checkpoint]
    skipped: list[str]

    @property
    def draft(self) -> Draft:
        return self.point.draft


@dataclass
class Turn:
    """A follow-up or a restore under way. If it does not complete, all of it is undone."""

    message: str
    engine: str
    before: Checkpoint
    ended: r.Ended
    checkpoints: int
    measurements: tuple[dict[str, list[float]], dict[str, float]]
    step_id: str = ""
    restores: Version | None = None
    tools: list[ToolResult] = field(default_factory=list)
    applied: r.Applied | None = None  # the one that held the reply


class Talk(Exchange):
    """A finished turn."""

    status: Status
    template: str = ""  # the reply before its values were filled in
    sources: list[Source] = []
    version: int | None = None  # the one that it made


def effects() -> deque[str]:
    return deque(maxlen=MAX_EFFECTS)
