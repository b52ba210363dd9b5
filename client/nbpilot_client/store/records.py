"""The lines of the journal. Stored runs hold these: add to them, and never change their meaning."""

from typing import Annotated, Any, Literal

from pydantic import Field
from typing_extensions import Self

from nbpilot_client.store.cells import Cell
from nbpilot_fsm import Event
from nbpilot_protocols.actions import Action, Sequel
from nbpilot_protocols.conversation import Page, ToolResult
from nbpilot_protocols.feedback import Check, Failure, Feedback
from nbpilot_protocols.planning import PlanningReply
from nbpilot_protocols.profile import ReadAs
from nbpilot_protocols.request import Answer, Run
from nbpilot_protocols.result import Findings, Usage
from nbpilot_protocols.result import Status as Status
from nbpilot_protocols.specs import Spec
from nbpilot_protocols.wire import Sparse, Wire

FORMAT = 1


UserAction = Literal[
    "accept",
    "reject",
    "edit",
    "regenerate",
    "select_candidate",
    "skip",
    "reset",
    "continue",
    "quit",
    "answer",
    "restore",
]


class Setup(Wire):
    """Where a run plans and executes. It holds no token."""

    planning_url: str | None = None
    generating_url: str | None = None
    kernel: str | None = None
    jupyter_url: str | None = None
    backend_url: str | None = None
    notebook_id: str | None = None
    sandbox: bool | None = Field(None, description="None: only for code that a model wrote.")
    memory_limit: int | None = None
    cell_timeout: float | None = 1800
    interactive: bool = False

    @property
    def is_remote(self) -> bool:
        return bool(self.jupyter_url or self.backend_url)

    @property
    def place(self) -> tuple[str | None, ...]:
        return self.jupyter_url, self.backend_url, self.notebook_id

    def changed(self, changes: dict[str, Any]) -> Self:
        """A flag that says where cells run replaces whatever said so before."""
        places = dict.fromkeys(("kernel", "jupyter_url", "backend_url", "notebook_id"))
        return self.replace(**(places if places.keys() & changes.keys() else {}) | changes)

    def elsewhere(self) -> Self:
        """For running the notebook again in a fresh kernel, which the user's own is not."""
        return self.replace(notebook_id=None, interactive=False)


class EarlierFile(Wire):
    path: str
    columns: list[str]
    last_dates: Sparse[dict[str, str]] = Field({}, description="Of its columns of dates.")


class Earlier(Wire):
    """Of the run that this one does again on new data."""

    rows: list[int]
    findings: Findings
    files: Sparse[list[EarlierFile]] = Field([], description="In the order of `rows`.")
    is_rerun: Sparse[bool] = False


class Started(Wire):
    record: Literal["started"] = "started"
    format: int = FORMAT
    run: Run
    engine: str
    setup: Setup
    inputs: dict[str, str] = Field(description="The SHA-256 of each input file.")
    earlier: Earlier | None = None
    read_as: ReadAs | None = Field(None, description="As given, for all the files together.")
    awaiting: Sparse[list[str]] = Field(
        [],
        description="The files and databases of a run that must first ask which tables are meant. "
        "A second record of this kind follows, once they have been fetched.",
    )


class Resumed(Wire):
    record: Literal["resumed"] = "resumed"
    setup: Setup
    max_cost: float | None = None
    libraries: dict[str, str] | None = None
    """What the kernel has now, as the user may have installed more."""


class Noted(Wire):
    """Something that the user was told."""

    record: Literal["noted"] = "noted"
    text: str


class Planned(Wire):
    """A reply of `/planning`, stored before anything is done about it."""

    record: Literal["planned"] = "planned"
    reply: PlanningReply


class Spent(Wire):
    """Of a reply under way. Its own record, if it comes, has the rest."""

    record: Literal["spent"] = "spent"
    usage: Usage


class Answered(Wire):
    record: Literal["answered"] = "answered"
    answer: Answer


class Specified(Wire):
    """The user gave specs in place of a problem that could not be read."""

    record: Literal["specified"] = "specified"
    specs: list[Spec]


class SentBack(Wire):
    """The planner found that this finished step no longer fits."""

    record: Literal["sent_back"] = "sent_back"
    step_id: str
    reason: str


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
    said: Sparse[str] = Field("", description="The reply to a follow-up, with its values.")


class Moved(Wire):
    record: Literal["moved"] = "moved"
    event: Event


class Received(Wire):
    record: Literal["received"] = "received"
    action: Action


class Generated(Sequel):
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
    remove_steps: Sparse[list[str]] = []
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
    is_dismissed: Sparse[bool] = Field(False, description="The user cancelled it as it waited.")

    @property
    def is_complete(self) -> bool:
        return self.status in ("completed", "goal_not_met")


class Steering(Wire):
    """What the user did to the run. The recorder sets `edition`, so old lines fold as they did."""

    edition: Sparse[int] = Field(0, description="From 1 on, edits and skips leave their marks.")


class Decided(Steering):
    """A choice of the user's."""

    record: Literal["decided"] = "decided"
    action: UserAction
    feedback: Sparse[str] = Field("", description="For `regenerate`, and the text of `answer`.")
    candidate_id: Sparse[str] = ""
    step_id: Sparse[str] = Field("", description="For `reset`.")
    cell_id: Sparse[str] = Field("", description="For `edit`, with its new `source`.")
    source: Sparse[str] = ""
    version: Sparse[int] = Field(0, description="For `restore`.")


class HandedBack(Wire):
    """Cells that the user edited failed. They are proposed again, as edited, with the cause."""

    record: Literal["handed_back"] = "handed_back"
    failure: Failure


class Asked(Wire):
    """A follow-up begins. The next `Ended` closes it."""

    record: Literal["asked"] = "asked"
    message: str
    engine: str = ""
    wikipedia: Sparse[bool] = False
    pages: list[Page] | None = Field(None, description="In place of the run's knowledge.")


class Restored(Steering):
    """An earlier version is being brought back. The next `Ended` closes this too."""

    record: Literal["restored"] = "restored"
    version: int


class Adopted(Wire):
    """The run's notebook is that of another run, yet to be run here."""

    record: Literal["adopted"] = "adopted"
    title: str | None = None
    cells: list[Cell]


class Attached(Wire):
    """Where a remote kernel can be found again."""

    record: Literal["attached"] = "attached"
    address: str


class Verified(Wire):
    record: Literal["verified"] = "verified"
    passed: bool
    message: str
    at: str
    environment: dict[str, str] = {}


Record = Annotated[
    Started
    | Resumed
    | Noted
    | Planned
    | Spent
    | Answered
    | Specified
    | SentBack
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
    | Ended
    | Decided
    | HandedBack
    | Asked
    | Restored
    | Adopted
    | Attached
    | Verified,
    Field(discriminator="record"),
]
