"""The lines of the journal. Stored runs hold these: add to them, and never change their meaning."""

from typing import Annotated, Literal

from pydantic import Field

from nbpilot_client.store.cells import Cell
from nbpilot_fsm import Event
from nbpilot_protocols.actions import Action
from nbpilot_protocols.conversation import ToolResult
from nbpilot_protocols.planning import PlanningReply
from nbpilot_protocols.request import Answer, Check, Failure, Feedback, Run
from nbpilot_protocols.result import Status, Usage
from nbpilot_protocols.wire import Sparse, Wire

FORMAT = 1


class Setup(Wire):
    """Where a run plans and executes. It holds no token."""

    planning_url: str | None = None
    generating_url: str | None = None
    kernel: str | None = None
    cell_timeout: float | None = 1800


class Started(Wire):
    record: Literal["started"] = "started"
    format: int = FORMAT
    run: Run
    engine: str
    setup: Setup
    inputs: dict[str, str] = Field(description="The SHA-256 of each input file.")


class Resumed(Wire):
    record: Literal["resumed"] = "resumed"
    setup: Setup
    max_cost: float | None = None


class Noted(Wire):
    """Something that the user was told."""

    record: Literal["noted"] = "noted"
    text: str


class Planned(Wire):
    """A reply of `/planning`, stored before anything is done about it."""

    record: Literal["planned"] = "planned"
    reply: PlanningReply


class Answered(Wire):
    record: Literal["answered"] = "answered"
    answer: Answer


class Looked(Wire):
    record: Literal["looked"] = "looked"
    results: list[ToolResult]


class Proposed(Wire):
    """The waiting reply's next change of plan went into a pending state."""

    record: Literal["proposed"] = "proposed"


class Applied(Wire):
    """The waiting reply, as the kernel's checks let it stand."""

    record: Literal["applied"] = "applied"
    reply: PlanningReply
    checks: Sparse[list[Check]] = []


class Moved(Wire):
    record: Literal["moved"] = "moved"
    event: Event


class Received(Wire):
    record: Literal["received"] = "received"
    action: Action


class Generated(Wire):
    """The stream has ended. Unless it is `whole`, its actions are to be taken back."""

    record: Literal["generated"] = "generated"
    whole: bool = True
    reason: Sparse[str] = ""
    usage: Usage | None = None


class Withdrawn(Wire):
    """The notebook is again as it was when the behavior began."""

    record: Literal["withdrawn"] = "withdrawn"


class Acted(Wire):
    """The oldest received action is done, with this effect on the notebook."""

    record: Literal["acted"] = "acted"
    put: Cell | None = None
    remove: str | None = None
    move: tuple[str, str | None] | None = None
    title: str | None = None


class Ran(Wire):
    """A code cell has its outputs, or a claim its values."""

    record: Literal["ran"] = "ran"
    cell: Cell


class Failed(Wire):
    """The behavior stops here. The attempt stays in the journal alone."""

    record: Literal["failed"] = "failed"
    failure: Failure
    cell: Cell | None = None


class Checked(Wire):
    record: Literal["checked"] = "checked"
    feedback: Feedback


class Ended(Wire):
    record: Literal["ended"] = "ended"
    status: Status
    message: Sparse[str] = ""
    step_failed: Sparse[bool] = Field(False, description="Resuming starts the step anew.")
    environment: Sparse[dict[str, str]] = {}


Record = Annotated[
    Started
    | Resumed
    | Noted
    | Planned
    | Answered
    | Looked
    | Proposed
    | Applied
    | Moved
    | Received
    | Generated
    | Withdrawn
    | Acted
    | Ran
    | Failed
    | Checked
    | Ended,
    Field(discriminator="record"),
]
