"""The reply of `/planning`."""

from typing import Annotated, Any, Literal

from pydantic import Field

from nbpilot_protocols.conversation import Reply, ToolResult
from nbpilot_protocols.observation import Effects, LevelName, Outputs
from nbpilot_protocols.plan import StepsUpdate, WorkflowUpdate
from nbpilot_protocols.result import Clarification, Usage
from nbpilot_protocols.specs import Reading
from nbpilot_protocols.wire import Sparse, Wire

SummaryRule = Annotated[
    str, Field(pattern=r"^(shape_only|describe_only|head_only|last_[0-9]{1,6}_only)$")
]


class Patterns(Wire):
    include: list[str] = []
    exclude: list[str] = []


class EffectsConfig(Wire):
    include_current: bool = True
    current_limit: int | None = Field(None, ge=0)
    include_history: bool = False
    history_limit: int | None = Field(None, ge=0)
    patterns: Patterns | None = None


class OutputsTracking(Wire):
    expected_variables: list[str] = []
    validation_required: list[str] = []


class ContextFilter(Wire):
    """What the next `/generating` request is to hold. A part left out filters nothing."""

    variables_to_include: list[str] | None = None
    variables_to_summarize: dict[str, SummaryRule] | None = None
    effects_config: EffectsConfig | None = None
    focus_to_include: list[LevelName] | None = None
    outputs_tracking: OutputsTracking | None = None
    include_notebook: Sparse[bool] = False
    include_step: str | None = Field(None, description="Show that step's cells, in full.")

    @property
    def selects_variables(self) -> bool:
        return self.variables_to_include is not None or self.variables_to_summarize is not None


class ProgressUpdate(Wire):
    level: LevelName
    focus: str


class OutputsUpdate(Wire):
    level: LevelName
    outputs: Outputs


class ContextUpdate(Wire):
    variables: dict[str, Any] | None = None
    progress_update: ProgressUpdate | None = None
    outputs_update: OutputsUpdate | None = None
    effects_update: Effects | None = None
    workflow_update: WorkflowUpdate | None = None
    stage_steps_update: StepsUpdate | None = None


class Transition(Wire):
    continue_behaviors: bool = False
    target_achieved: bool | None = None


class Candidate(Wire):
    id: str
    title: str
    rationale: str = ""
    recommended: Sparse[bool] = False
    selected: Sparse[bool] = Field(False, description="The one that the step's code follows.")


class Stop(Wire):
    """The engine cannot go on: for good (`failed`), or until a limit is raised (`paused`)."""

    status: Literal["failed", "paused"]
    message: str
    go_back: str | None = Field(
        None, description="A step that no longer fits. Going back to its start lifts the pause."
    )


class ToolCall(Wire):
    """A look at the kernel or the notebook. The client asks again with the result."""

    name: str
    arguments: dict[str, Any] = {}


class PlanningReply(Wire):
    target_achieved: bool = Field(alias="targetAchieved")
    transition: Transition | None = None
    context_update: ContextUpdate | None = None
    context_filter: ContextFilter | None = None
    acceptance: list[str] | None = Field(None, description="Replaces the current step's.")
    strict: Sparse[bool] = Field(
        False, description="In this step, a criterion fails if what it tests is empty."
    )
    reflection: str | None = None
    explanation: str | None = Field(None, description="Why, for the user.")
    user_message: str | None = Field(None, description="What comes next, for the user.")
    reading: Reading | None = Field(None, description="Comes with the workflow, or instead of it.")
    clarification: Clarification | None = None
    candidates: list[Candidate] | None = Field(
        None, description="Other ways to do this step. An unattended run takes the selected one."
    )
    tool_calls: list[ToolCall] | None = None
    tool_results: list[ToolResult] | None = Field(None, description="Of the server's own tools.")
    reply: Reply | None = Field(None, description="Ends a follow-up.")
    stop: Stop | None = None
    engine_state: Any = None
    usage: Usage | None = None

    @property
    def achieved(self) -> bool:
        """`continue_behaviors` is read first, then `target_achieved`, then `targetAchieved`."""
        transition = self.transition or Transition()
        if transition.continue_behaviors:
            return False
        stated = transition.target_achieved
        return self.target_achieved if stated is None else stated

    def concluding(self, achieved: bool) -> "PlanningReply":
        """This reply with all three flags saying the same."""
        transition = Transition(continue_behaviors=not achieved, target_achieved=achieved)
        return self.replace(target_achieved=achieved, transition=transition)
