"""Every tool that the model has. Docstrings and descriptions here are part of the prompt."""

import asyncio
import json
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BeforeValidator, Field, model_validator
from typing_extensions import Self

from nbpilot_protocols.goals import METRICS
from nbpilot_protocols.request import Request
from nbpilot_server.engines.builtin import drafts
from nbpilot_server.engines.claude import validation
from nbpilot_server.engines.claude.registry import Input, Outcome, Tool


def parsed(value: Any) -> Any:
    """Models sometimes send a list as a string of JSON."""
    return json.loads(value) if isinstance(value, str) else value


Criterion = Annotated[str, AfterValidator(validation.valid_criterion)]
Expression = Annotated[str, AfterValidator(validation.valid_expression)]
Template = Annotated[str, AfterValidator(validation.valid_template)]


class Noting(Input):
    notes: list[str] = Field([], description="Short facts that you found, for your later prompts.")


class PlannedStep(Input):
    id: str = Field(description="snake_case, unique in the plan.")
    title: str
    goal: str = Field(description="What to do and which variables to leave, by name.")
    why: str = Field(description="One sentence for the user: why this step comes now.")
    acceptance: list[Criterion] = Field(min_length=1)
    needs: list[str] = Field([], description="Variables whose values you must see to write it.")
    review: bool = Field(False, description="True only if its results could change the plan.")
    alternatives: list[str] = Field(
        [], description="Only at a real judgement call: one or two other ways, each with a reason."
    )


class PlannedStage(Input):
    title: str
    steps: list[PlannedStep] = Field(min_length=1)


class SetPlan(Noting):
    """Plan the notebook."""

    title: str
    kind: Literal["question", "exploration", "regression", "classification"]
    target: str | None = None
    metric: str | None = Field(None, description=f"For a model, one of {', '.join(METRICS)}.")
    validation: Literal["random", "grouped", "temporal"] | None = None
    explanation: str = Field(description="For the user: how you read the question.")
    stages: Annotated[list[PlannedStage], BeforeValidator(parsed)] = Field(min_length=1)


class Decide(Noting):
    """Say how the current step goes on."""

    verdict: Literal["done", "continue", "give_up"]
    explanation: str = Field(description="For the user: what you saw, and why this follows.")
    focus: str = Field("", description="With continue: what the next cells must do differently.")
    acceptance: list[Criterion] = Field(
        [], description="Only to replace a criterion that was itself wrong. The user is told."
    )
    next_steps: list[PlannedStep] | None = Field(
        None, description="Only to replace the steps that remain in this stage."
    )
    next_stages: list[PlannedStage] | None = Field(
        None, description="Only to replace the stages after this one."
    )


class AskUser(Input):
    """Stop and ask the user. Only if a wrong guess would answer a different question."""

    question: str
    options: list[str] = []


class NewCell(Input):
    kind: Literal["markdown", "code"]
    source: str
    replaces: str | None = Field(None, description="The id of a cell to rewrite in its place.")
    part: Literal["answer", "findings", "data", "method", "notebook"] | None = Field(
        None, description="Of markdown: its place in the report."
    )
    heads: bool = Field(False, description="Of markdown: it says what the cell above it shows.")

    @model_validator(mode="after")
    def _is_valid(self) -> Self:
        valid = validation.valid_code if self.kind == "code" else validation.valid_template
        self.source = valid(self.source)
        return self


class Exclusion(Input):
    column: str
    kind: Literal["identifier", "leak", "constant", "requested"]
    evidence: str


class WriteCells(Noting):
    """Add cells to the end of the notebook. Each runs as soon as you have written it."""

    cells: Annotated[list[NewCell], BeforeValidator(parsed)]
    finding: Template = Field("", description="Only when you are asked for one.")
    delete: list[str] = Field([], description="Ids of cells that turned out to be dead ends.")
    holdout_metrics: Expression | None = Field(
        None,
        description="Only when these cells score the holdout: an expression for a dict of its "
        f"metrics, with keys among {', '.join(METRICS)} (shares as fractions). The step is then "
        "checked for leaks, and must leave `holdout` and `predicted`.",
    )
    excluded_columns: list[Exclusion] = []
    warnings: list[Template] = Field([], description="Sentences that the user must not miss.")
    guidance_used: list[str] = Field(
        [], description="The ids of the guidance pages, if any, that changed what these cells do."
    )


class GiveAnswer(Input):
    """Finish, with the answer to the user's question. Placeholders work in both parts."""

    answer: Template = Field(
        description="Plain text: a sentence or a few, or exactly the format that the user set."
    )
    details: Template = Field(
        "",
        description="Markdown to follow it: a list under **How far to trust it**, the gravest "
        "first, and perhaps one under **What to do next**.",
    )
    finding: Template = Field("", description="Only when you are asked for one.")


class RunCode(Input):
    """Try scratch code on a copy of the kernel. You get what it prints, its last expression and
    its last plot. It leaves no cell, variable or file, not even for your next try. You have six
    tries before each decision."""

    code: Annotated[str, AfterValidator(validation.valid_scratch)]


class InspectVariable(Input):
    """Look at a variable in the kernel."""

    name: str
    view: Literal["whole", "head_only", "describe_only", "shape_only"] = "whole"


class ViewPlot(Input):
    """Look at the plot that a cell drew."""

    cell_id: str


class GetDraft(Input):
    topic: str


DRAFTS = "\n".join(f"- {topic}: {meaning}" for topic, meaning in drafts.DRAFT_TOPICS.items())
GetDraft.__doc__ = f"Get tested code for a step of modelling, written for this data.\n{DRAFTS}"


async def _draft(given: GetDraft, request: Request) -> Outcome:
    try:
        cells = await asyncio.to_thread(drafts.draft, request, given.topic)
    except LookupError as reason:
        return Outcome("no_result", str(reason))
    text = "\n\n# %%\n".join(cells)
    for file in request.run.files if request.run else []:
        text = text.replace(file.load_code, f"# The first cell has loaded {file.variable}.")
    return Outcome("ok", text)


SET_PLAN = Tool("set_plan", SetPlan)
DECIDE = Tool("decide", Decide)
ASK_USER = Tool("ask_user", AskUser)
WRITE_CELLS = Tool("write_cells", WriteCells, cap=8)
GIVE_ANSWER = Tool("give_answer", GiveAnswer, cap=4)
RUN_CODE = Tool("run_code", RunCode, is_look=True, cap=6)
INSPECT_VARIABLE = Tool("inspect_variable", InspectVariable, is_look=True, cap=4)
VIEW_PLOT = Tool("view_plot", ViewPlot, is_look=True, cap=3)
GET_DRAFT = Tool("get_draft", GetDraft, _draft)
