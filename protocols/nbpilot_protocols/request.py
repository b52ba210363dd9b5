"""The request that every endpoint takes."""

from typing import Any, Literal

from pydantic import Field, model_validator

from nbpilot_protocols.backports.enum import StrEnum
from nbpilot_protocols.conversation import Conversation, Page, ToolResult
from nbpilot_protocols.feedback import Feedback
from nbpilot_protocols.goals import Goal
from nbpilot_protocols.observation import Observation, with_context_inside
from nbpilot_protocols.plan import Stage, Step
from nbpilot_protocols.profile import FileProfile
from nbpilot_protocols.result import Findings, Usage
from nbpilot_protocols.specs import MOST_SPECS, Spec
from nbpilot_protocols.wire import Sparse, Wire

CAPABILITIES_HEADER = "X-Nbpilot-Capabilities"
ENGINE_HEADER = "X-Nbpilot-Engine"
SPENT_HEADER = "X-Nbpilot-Spent"

EngineName = Literal["auto", "builtin", "claude"]


class Capability(StrEnum):
    """The additions to the base protocol that a client has to act on."""

    ACCEPTANCE = "acceptance"  # evaluates steps' acceptance in the kernel
    REFLECTION = "reflection"  # applies `reflection` in planning replies
    CLARIFICATION = "clarification"  # stops for `clarification` and `stop`
    DONE = "done"  # reads keep-alive, `error` and `done` lines
    TEMPLATES = "templates"  # fills placeholders in markdown
    EDITS = "edits"  # replaces, moves and deletes cells
    REPORT = "report"  # carries out `report`
    TOOLS = "tools"  # carries out `tool_calls`
    LOOKS = "looks"  # runs scratch code, and heeds `tool_calls` and `engine_state` in `done`


class Options(Wire):
    stream: bool = False
    capabilities: Sparse[list[str]] = []


class RunOptions(Wire):
    engine: EngineName = "auto"
    target: str | None = None
    metric: str | None = None
    split: str | None = Field(None, pattern=r"^(random|(grouped|temporal):[\s\S]+)$")
    exclude: list[str] = []
    positive_class: str | None = None
    seed: int = Field(0, ge=0, lt=2**31)
    time_budget: float = Field(60, gt=0, le=1e6, description="Seconds; sizes built-in work.")
    cores: int = Field(2, ge=1, le=4096)
    max_cost: float = Field(5, ge=0, description="US dollars for the whole run.")
    share: Literal["samples", "schema"] = "samples"
    wikipedia: bool = False
    lightgbm: bool = Field(True, description="False if it cannot be loaded in the kernel.")
    duckdb: bool = Field(True, description="False if it cannot be loaded in the kernel.")
    statsmodels: bool = Field(True, description="False if it cannot be loaded in the kernel.")
    libraries: Sparse[dict[str, str]] = Field(
        {}, description="The version of each well-known one that the kernel has."
    )


class Answer(Wire):
    """The user's reply to a clarification."""

    question: str
    answer: str


class Guidance(Wire):
    """What the user said when they asked for a step's code to be written again."""

    step: str
    text: str


class Run(Wire):
    """Everything about the run that the context filter must not remove."""

    problem: str
    specs: Sparse[list[Spec]] = Field(
        [], max_length=MOST_SPECS, description="Carried out instead of a reading of `problem`."
    )
    files: list[FileProfile] = []
    options: RunOptions = Field(default_factory=RunOptions)
    goals: list[Goal] = []
    answers: list[Answer] = []
    choices: list[str] = Field([], description="Ids of the candidates picked; later ones win.")
    guidance: list[Guidance] = []
    spent: Usage = Field(default_factory=Usage)
    behaviors: int = Field(0, description="How many the run has finished.")
    plan: list[Stage] = Field([], description="Finished steps carry a `completion_status`.")
    step: Step | None = None
    findings: Findings = Field(default_factory=Findings)
    tool_results: list[ToolResult] = []
    pages: list[Page] = Field([], description="The user's own knowledge.")
    conversation: Conversation | None = Field(None, description="Set during a follow-up.")
    engine_state: Any = Field(None, description="From the last planning reply that set it.")


class Request(Wire):
    observation: Observation
    behavior_feedback: Feedback | None = None
    options: Options = Field(default_factory=Options)
    run: Run | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_state_file(cls, data: Any) -> Any:
        return with_context_inside(data)

    def understands(self, capability: Capability) -> bool:
        return capability in self.options.capabilities
