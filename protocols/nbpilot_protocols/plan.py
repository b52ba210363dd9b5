"""A workflow of stages, each of steps, each done by behaviors."""

from collections.abc import Callable
from functools import lru_cache
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, AliasChoices, Field, model_validator

from nbpilot_protocols.wire import Sparse, Wire

_LONGEST_CACHED_ID = 200


class Entry(Wire):
    """A stage, step or behavior. Live requests give only its id."""

    id: str
    completion_status: Sparse[str | None] = None
    artifacts_produced: Sparse[list[str]] = []

    @model_validator(mode="wrap")
    @classmethod
    def _from_id(cls, data: Any, read: Callable[[Any], Any]) -> Any:
        if not isinstance(data, str):
            return read(data)
        return _bare(cls, data) if len(data) <= _LONGEST_CACHED_ID else read({"id": data})


@lru_cache(maxsize=4096)  # each request of a run lists all of its steps again
def _bare(kind: type[Entry], id: str) -> Entry:
    return kind(id=id)


EntryT = TypeVar("EntryT", bound=Entry)


def _distinct(entries: list[EntryT]) -> list[EntryT]:
    seen: set[str] = set()
    for entry in entries:
        if entry.id in seen:
            raise ValueError(f"the id {entry.id!r} is used twice")
        seen.add(entry.id)
    return entries


Distinct = Annotated[list[EntryT], AfterValidator(_distinct)]


class Planned(Entry):
    title: Sparse[str | None] = Field(None, validation_alias=AliasChoices("title", "name"))
    description: Sparse[str | None] = Field(
        None, validation_alias=AliasChoices("description", "goal")
    )
    verified_artifacts: Sparse[dict[str, str]] = {}
    required_variables: Sparse[dict[str, str]] = {}

    @property
    def label(self) -> str:
        return self.title or self.id


class Step(Planned):
    id: str = Field(validation_alias=AliasChoices("step_id", "id"))
    pcs_considerations: Sparse[dict[str, str]] = {}
    acceptance: Sparse[list[str]] = Field(
        default_factory=list,
        description="Python expressions that are true in the kernel once the step is done.",
    )


class Stage(Planned):
    id: str = Field(validation_alias=AliasChoices("stage_id", "id"))
    steps: Distinct[Step] = []


class Behavior(Entry):
    id: str = Field(validation_alias=AliasChoices("behavior_id", "id"))
    step_id: Sparse[str | None] = None
    agent: Sparse[str | None] = None
    task: Sparse[str | None] = None
    inputs: Sparse[dict[str, str]] = {}
    outputs: Sparse[dict[str, str]] = {}
    acceptance: Sparse[list[str]] = []
    whathappened: Sparse[dict[str, str]] = {}


class Workflow(Wire):
    name: str = ""
    description: Sparse[str | None] = None
    stages: Distinct[Stage]


class WorkflowUpdate(Wire):
    workflow: Workflow = Field(alias="workflowTemplate")
    next_stage_id: Sparse[str | None] = Field(None, alias="nextStageId")


class StepsUpdate(Wire):
    stage_id: str
    steps: Distinct[Step]
