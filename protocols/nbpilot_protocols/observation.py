"""Where a run stands and what it holds. Every known shape is read into this one model."""

from typing import Any, Generic, Literal

from pydantic import AliasChoices, Field, model_validator
from typing_extensions import Self

from nbpilot_protocols.plan import Behavior, EntryT, Stage, Step, StepsUpdate, WorkflowUpdate
from nbpilot_protocols.states import State
from nbpilot_protocols.wire import Sparse, Wire

LevelName = Literal["stages", "steps", "behaviors"]
LEVELS: dict[LevelName, str] = {"stages": "stage", "steps": "step", "behaviors": "behavior"}


class Artifact(Wire):
    name: str
    description: str = ""

    @model_validator(mode="before")
    @classmethod
    def _from_short_forms(cls, data: Any) -> Any:
        if isinstance(data, str):
            return {"name": data}
        if isinstance(data, dict) and len(data) == 1 and "name" not in data:
            [(name, description)] = data.items()
            return {"name": name, "description": description}
        return data


class Outputs(Wire):
    expected: list[Artifact] = []
    produced: list[Artifact] = []
    in_progress: list[Artifact] = []
    remaining: Sparse[list[Artifact]] = []


class Level(Wire, Generic[EntryT]):
    completed: list[EntryT] = []
    current: EntryT | None = None
    remaining: list[EntryT] = []
    focus: str | None = ""
    current_outputs: Outputs = Field(default_factory=Outputs)


class Behaviors(Level[Behavior]):
    remaining: Sparse[list[Behavior]] = []
    iteration: int | None = 0


class Progress(Wire):
    stages: Level[Stage] = Field(default_factory=Level[Stage])
    steps: Level[Step] = Field(default_factory=Level[Step])
    behaviors: Behaviors = Field(default_factory=Behaviors)


class Position(Wire):
    stage_id: str | None = None
    step_id: str | None = None
    behavior_id: str | None = None
    behavior_iteration: int | None = 0


class Goals(Wire):
    stage: str | None = None
    step: str | None = None
    behavior: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, data: Any) -> Any:
        """State files hold one string: the goal of the innermost level."""
        return {"stage": data} if data is None or isinstance(data, str) else data

    @property
    def innermost(self) -> str:
        return self.behavior or self.step or self.stage or ""


class Location(Wire):
    current: Position
    progress: Progress = Field(default_factory=Progress)
    goals: Goals = Field(default_factory=Goals)

    @model_validator(mode="after")
    def _current_entries_from_ids(self) -> Self:
        """A filtered request names the current entries only in `current`."""
        for name, one in LEVELS.items():
            level, entry_id = getattr(self.progress, name), getattr(self.current, f"{one}_id")
            if entry_id and "current" not in level.model_fields_set:
                entry = {"stages": Stage, "steps": Step, "behaviors": Behavior}[name](id=entry_id)
                self.__dict__["progress"] = self.progress.replace(
                    **{name: level.replace(current=entry)}
                )
        return self


class Effect(Wire):
    """One output of an executed cell."""

    type: str = "text"
    text: Sparse[str | None] = None
    image_url: Sparse[Any] = None
    error: Sparse[dict[str, Any] | None] = None

    @model_validator(mode="before")
    @classmethod
    def _from_text(cls, data: Any) -> Any:
        return {"text": data} if isinstance(data, str) else data

    def __str__(self) -> str:
        if self.error:
            return f"{self.error.get('name')}: {self.error.get('message')}"
        return "[image]" if self.image_url else self.text or ""


class Effects(Wire):
    current: list[Effect] = []
    history: list[Effect] = []


class CellOutput(Wire):
    output_type: str = Field("stream", validation_alias=AliasChoices("output_type", "type"))
    text: str | list[str] | None = Field("", validation_alias=AliasChoices("text", "content"))


class CellView(Wire):
    """A cell as a planner sees it: text only, and perhaps only its opening."""

    id: str = ""
    type: str = "markdown"
    content: str | None = ""
    outputs: list[CellOutput] = []
    outline: Sparse[bool] = False
    constants: Sparse[list[float]] = Field([], description="The numbers in outlined code.")
    step: Sparse[str] = ""


class NotebookView(Wire):
    title: str | None = None
    cells: list[CellView] = []
    execution_count: int | None = 0
    cell_count: Sparse[int | None] = None


class Machine(Wire):
    state: State = State.IDLE
    last_transition: str | None = None
    previous_state: Sparse[str | None] = None
    timestamp: str | float | None = None
    suspended: Sparse[list[State]] = Field(
        [], description="The states to return to after a proposal, a cancel or an error."
    )
    proposal: Sparse[WorkflowUpdate | StepsUpdate | None] = None


class Context(Wire):
    variables: dict[str, Any] = {}
    effects: Effects = Field(default_factory=Effects)
    notebook: NotebookView = Field(default_factory=NotebookView)
    machine: Machine | None = Field(None, alias="FSM")


class Observation(Wire):
    location: Location
    context: Context = Field(default_factory=Context)

    @property
    def state(self) -> State:
        """Filtered requests lack `FSM`; the innermost current level then tells the state."""
        if self.context.machine:
            return self.context.machine.state
        position = self.location.current
        if position.behavior_id:
            return State.BEHAVIOR_RUNNING
        if position.step_id:
            return State.STEP_RUNNING
        return State.STAGE_RUNNING if position.stage_id else State.IDLE


def with_context_inside(data: Any) -> Any:
    """State files, and later reference clients, keep the context in a top-level `state`."""
    match data:
        case {"observation": dict(observation), "state": context, **rest} if (
            "context" not in observation
        ):
            return rest | {"observation": observation | {"context": context}}
    return data
