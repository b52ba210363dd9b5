"""Notebook actions, and the other lines of a `/generating` stream."""

import re
from functools import cache
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, Field, TypeAdapter, ValidationError

from nbpilot_protocols.conversation import ToolResult
from nbpilot_protocols.planning import Stop, ToolCall
from nbpilot_protocols.result import Task, Usage
from nbpilot_protocols.specs import Section
from nbpilot_protocols.wire import ProtocolError, Sparse, Wire, explain

LAST_CELL = "lastAddedCellId"

Part = Literal["answer", "findings", "data", "method", "notebook"]
"""Where a cell goes in the report. `answer` is its first screen, and `notebook` is nowhere."""
Shown = Literal["chart", "table", "both"]


class Filling(Wire):
    """How the placeholders of an action's templates are to be treated."""

    exact: Sparse[bool] = Field(False, description="A number with no format is shown as it is.")
    mendable: Sparse[bool] = Field(
        False, description="If one fails, the behavior goes on, and the feedback has `flaws`."
    )


class Add(Filling):
    action: Literal["add"] = "add"
    shot_type: str = Field("dialogue", description="`action` is code; any other is markdown.")
    content: str
    store_id: str | None = None
    template: Sparse[bool] = Field(False, description="The markdown has placeholders.")
    after: str | None = Field(None, description="The cell to follow, instead of the last.")
    part: Part | None = Field(None, description="Its place in the report.")
    heads: Shown | None = Field(
        None, description="In the report, this prose heads that output of the code cell above it."
    )

    @property
    def is_code(self) -> bool:
        return self.shot_type == "action"

    @property
    def source(self) -> str:
        """The content without the lead-in and the fence that models put around it."""
        text = _without_lead_in(self.content)
        fenced = re.fullmatch(r"```[\w+-]*[ \t]*\r?\n(.*?)\s*```", text, re.DOTALL)
        return fenced[1] if fenced and self.is_code else text


class Exec(Wire):
    action: Literal["exec"] = "exec"
    codecell_id: str = LAST_CELL
    need_output: bool = True


class Heading(Wire):
    action: Literal["new_chapter", "new_section", "new_step"]
    content: str
    store_id: str | None = None


class Thinking(Wire):
    action: Literal["is_thinking", "finish_thinking", "set_effect_as_thinking"]
    thinking_text: str | None = None
    agent_name: str | None = None


class UpdateTitle(Wire):
    action: Literal["update_title"] = "update_title"
    title: str = Field(validation_alias=AliasChoices("title", "content"))

    @property
    def text(self) -> str:
        return _without_lead_in(self.title)


class UpdateLastText(Wire):
    action: Literal["update_last_text"] = "update_last_text"
    text: str


class ReplaceCell(Filling):
    """New text for a cell. A code cell then needs an `exec`."""

    action: Literal["replace_cell"] = "replace_cell"
    cell_id: str
    content: str
    template: Sparse[bool] = False


class PatchCell(Wire):
    """Replaces a piece of a cell's text, which must occur there exactly once."""

    action: Literal["patch_cell"] = "patch_cell"
    cell_id: str
    old: str
    new: str


class MoveCell(Wire):
    action: Literal["move_cell"] = "move_cell"
    cell_id: str
    after: str | None = Field(None, description="Left out: to the top, under the title.")


class DeleteCell(Wire):
    action: Literal["delete_cell"] = "delete_cell"
    cell_id: str


class DeleteSteps(Wire):
    """Takes out these steps' cells, checks and reports."""

    action: Literal["delete_steps"] = "delete_steps"
    steps: list[str]


class Report(Filling):
    """Adds to `result.json`.

    Warnings, excluded columns, estimates and tables gather, and so do the answers of different
    sections. The other parts replace.
    """

    action: Literal["report"] = "report"
    answer: str | None = Field(None, description="A template, filled in as plain text.")
    details: str | None = Field(None, description="The answer's caveats, likewise.")
    reading: str | None = Field(None, description="How the question was read, in plain text.")
    task: Task | None = None
    metrics: str | None = Field(
        None,
        description="A Python expression for a mapping of holdout metrics. "
        "The client measures the user's goals on it.",
    )
    excluded_columns: Sparse[dict[str, str]] = {}
    warnings: Sparse[list[str]] = Field([], description="Templates, filled in as plain text.")
    section: Section | None = Field(None, description="Replaces the one with the same number.")
    rows_used: str | None = Field(None, description="A Python expression for a whole number.")
    estimates: str | None = Field(None, description="A Python expression for a list of them.")
    tables: Sparse[dict[str, str]] = Field({}, description="CSV files that cells wrote, by name.")
    requires: Sparse[list[str]] = Field(
        [], description="Criteria that join the step's acceptance, and that no reply can replace."
    )


HOLDOUT_CHECK = "never_saw_holdout"


def never_saw_holdout(target: str | None, *settings: str) -> str:
    """The criterion that `predicted`, and any other variables named, owe nothing to `holdout`."""
    names = ", ".join(map(repr, ["predicted", *settings]))
    return f"{HOLDOUT_CHECK}({names}, target={repr(target) if target else 'TARGET'})"


Action = Annotated[
    Add
    | Exec
    | Heading
    | Thinking
    | UpdateTitle
    | UpdateLastText
    | ReplaceCell
    | PatchCell
    | MoveCell
    | DeleteCell
    | DeleteSteps
    | Report,
    Field(discriminator="action"),
]


class Sequel(Wire):
    """What a reply of `/generating` may carry as one of `/planning` does."""

    tool_calls: Sparse[list[ToolCall]] = Field(
        [], description="The actions are taken back, and the client asks again with the results."
    )
    tool_results: Sparse[list[ToolResult]] = []
    engine_state: Any = None

    @property
    def sequel(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in Sequel.model_fields}


class Done(Sequel):
    """The last line of a whole stream."""

    usage: Usage = Field(default_factory=Usage)


class StreamError(Stop):
    """The last line of a stream that failed. Its behavior's cells are taken back."""

    usage: Usage = Field(default_factory=Usage)


class Retract(Wire):
    """Takes back the actions so far; the stream goes on with another attempt."""

    reason: str


Line = Action | Done | StreamError | Retract


class Generated(Sequel):
    """The reply of `/generating` when it does not stream."""

    actions: list[Action]
    usage: Usage | None = None


class UnknownAction(ProtocolError):
    """An action of a type that this version does not know."""


_OTHER_LINES: dict[str, type[Done | StreamError | Retract]] = {
    "done": Done,
    "error": StreamError,
    "retract": Retract,
}


def code(source: str, store_id: str | None = None) -> list[Action]:
    """The two actions that add a code cell and run it."""
    return [
        Add(shot_type="action", content=source, store_id=store_id),
        Exec(codecell_id=store_id or LAST_CELL),
    ]


def read_action(data: Any) -> Action:
    """Reads an action whose type is under `action` or, as later clients have it, `type`."""
    if isinstance(data, dict) and "action" not in data and "type" in data:
        data = data | {"action": data["type"]}
    try:
        return _action_adapter().validate_python(data)
    except ValidationError as error:
        if error.errors()[0]["type"] == "union_tag_invalid":
            raise UnknownAction(f"unknown action {str(data['action'])[:80]!r}") from None
        raise ProtocolError(f"invalid action: {explain(error)}") from None


def read_line(data: Any) -> Line | None:
    """One decoded line of a stream. A keep-alive, or any line of another kind, gives None."""
    if not isinstance(data, dict):
        return None
    if "action" in data:
        return read_action(data["action"] if isinstance(data["action"], dict) else data)
    if isinstance(data.get("error"), str):
        return StreamError(status="failed", message=data["error"])
    for key, kind in _OTHER_LINES.items():
        if key in data:
            try:
                return kind.model_validate(data[key] if isinstance(data[key], dict) else {})
            except ValidationError as error:
                raise ProtocolError(f"invalid {key} line: {explain(error)}") from None
    return None


def write_line(line: Line) -> dict[str, Any]:
    key = next((key for key, kind in _OTHER_LINES.items() if isinstance(line, kind)), "action")
    return {key: line.wire()}


def _without_lead_in(text: str) -> str:
    return re.sub(r"^(?:Add|Update) [\w ]{1,30} the notebook:\s*", "", text.strip())


@cache
def _action_adapter() -> TypeAdapter[Action]:
    return TypeAdapter(Action)
