"""What requests may hold. Keys that are not named here are ignored."""

from typing import Annotated, Any, Literal, TypeVar

import orjson
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator
from starlette.requests import Request

from nbpilot_client.arguments import MAX_TEXT_CHARACTERS
from nbpilot_client.store.records import UserAction
from nbpilot_protocols.request import Answer
from nbpilot_protocols.specs import Spec

MAX_FILES = 50
MAX_NAME_CHARACTERS = 200
MAX_SOURCE_CHARACTERS = 200_000
REPEATED = ("exclude", "sheet", "table", "uploads")  # the fields that a form may give many times


class Body(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


B = TypeVar("B", bound=Body)


class File(Body):
    name: str
    content: str


def _as_list(given: Any) -> Any:
    """A form's field holds JSON as text."""
    given = orjson.loads(given) if isinstance(given, str) else given
    return [given] if isinstance(given, dict) else given


_Listed = BeforeValidator(_as_list)
_Parsed = BeforeValidator(lambda given: orjson.loads(given) if isinstance(given, str) else given)
_Names = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


class NewSession(Body):
    problem: str = ""
    spec: Annotated[list[Spec], Field(min_length=1), _Listed] | None = None
    answers: Annotated[list[Answer], _Listed] = Field([], description="For a reading.")
    files: list[File] = Field([], max_length=MAX_FILES)
    uploads: list[str] = Field([], max_length=MAX_FILES, description="Of files sent before.")
    as_of: str | None = Field(None, description="For applying a model of histories.")
    separator: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    header_row: int | None = None
    layout: str | None = None
    sheet: _Names | None = None
    column_kind: Annotated[dict[str, str], _Parsed] | None = None
    date_format: Annotated[dict[str, str], _Parsed] | None = None
    table: _Names | None = None
    query: str | None = None
    hitl_enabled: bool = False
    time_budget: float | None = Field(None, gt=0, le=1e6)
    target: str | None = None
    metric: str | None = None
    split: str | None = None
    exclude: list[str] | None = None
    positive_class: str | None = None
    seed: int | None = None
    max_cost: float | None = None
    share: Literal["samples", "schema"] | None = None

    def arguments(self) -> dict[str, Any]:
        return dict(self) | {"interactive": self.hitl_enabled}


class Action(Body):
    action: Literal[UserAction, "step_in", "cancel", "resume"]
    decision_id: str | None = None
    feedback: str = Field("", max_length=MAX_TEXT_CHARACTERS)
    candidate_id: str = ""
    step_id: str = ""
    cell_id: str = ""
    source: str = Field("", max_length=MAX_SOURCE_CHARACTERS)
    version: int = 0
    hitl_enabled: bool | None = None
    max_cost: float | None = Field(None, ge=0, description="For `resume`.")

    @model_validator(mode="before")
    @classmethod
    def _null_is_absent(cls, data: Any) -> Any:
        return {k: v for k, v in data.items() if v is not None} if isinstance(data, dict) else data


class Edit(File):
    was: str | None = Field(None, description="The content that the edit began from.")


class Naming(Body):
    name: str = Field(max_length=MAX_NAME_CHARACTERS)


class Edits(Body):
    files: list[Edit]
    decision_id: str | None = None


class Search(Body):
    tool: Literal["search_knowledge_base", "lookup_concept_card", "search_wikipedia"]
    query: str = Field(max_length=500, pattern=r"\S")


class Variable(Body):
    name: str = Field("", max_length=500)


class Question(Body):
    message: str
    conversation_id: str = Field(alias="conversationId")


class Bookmark(Body):
    """Where a reader of messages left off."""

    after: int = Field(0, ge=0)


async def read(request: Request, shape: type[B]) -> B:
    return shape.model_validate_json(await request.body() or b"{}")
