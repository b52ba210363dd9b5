"""The tools of a follow-up. Docstrings and descriptions here are part of the prompt."""

from typing import Literal

from pydantic import Field, model_validator
from typing_extensions import Self

from nbpilot_protocols import actions as a
from nbpilot_protocols.request import Request
from nbpilot_server import lookups
from nbpilot_server.engines.claude import validation
from nbpilot_server.engines.claude.registry import Input, Outcome, Tool
from nbpilot_server.engines.claude.tools import Criterion, Template


class SendReply(Input):
    """End this turn with your reply to the user."""

    text: Template = Field(description="Markdown; placeholders work.")
    sources: list[str] = Field([], description="The ids of the pages and cells that it rests on.")


class ReadNotebook(Input):
    """Read cells in full, with their outputs."""

    cell_ids: list[str]


class Patch(Input):
    op: Literal["replace_text", "insert_code", "insert_markdown", "delete", "move"]
    cell_id: str | None = Field(None, description="For replace_text, delete and move.")
    old: str = Field("", description="For replace_text: exact text that occurs once in the cell.")
    new: str = Field("", description="The text to put in its place, or the cell to insert.")
    after: str | None = Field(
        None, description="For insert (left out: at the end) and move (left out: to the top)."
    )

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.op == "insert_code":
            self.new = validation.valid_code(self.new)
        elif self.op == "insert_markdown":
            self.new = validation.valid_template(self.new)
        elif not self.cell_id or (self.op == "replace_text" and not self.old):
            raise ValueError(f"{self.op} needs cell_id" + " and old" * (self.op == "replace_text"))
        return self

    def action(self) -> a.Action:
        cell_id = self.cell_id or ""
        match self.op:
            case "replace_text":
                return a.PatchCell(cell_id=cell_id, old=self.old, new=self.new)
            case "insert_code":
                return a.Add(shot_type="action", content=self.new, after=self.after)
            case "insert_markdown":
                return a.Add(content=self.new, template=True, exact=True, after=self.after)
            case "delete":
                return a.DeleteCell(cell_id=cell_id)
            case "move":
                return a.MoveCell(cell_id=cell_id, after=self.after)


class EditNotebook(Input):
    """Add analysis, or change cells. What is affected runs again, and you then see the result."""

    patches: list[Patch] = Field(min_length=1)
    acceptance: list[Criterion] = Field([], description="For analysis that you add.")


class RegenerateStep(Input):
    """Have a whole step written again from its present text, as when a patch does not apply."""

    step_id: str
    instruction: str


class SearchKnowledgeBase(Input):
    """Search our guides and concept cards, and the user's own pages. Technical terms find most."""

    query: str


class LookupConceptCard(Input):
    """Get the card of a metric or a term."""

    query: str = Field(description="The term.")


class SearchWikipedia(Input):
    """Search Wikipedia. The query leaves the machine, so put none of the user's data in it."""

    query: str


def _lookup(name: str, given_type: type[Input]) -> Tool:
    async def run(given: SearchKnowledgeBase, request: Request) -> Outcome:
        assert request.run
        allowed = request.run.options.wikipedia
        found = await lookups.look_up(name, given.query, request.run.pages, wikipedia=allowed)
        return Outcome(found.status, found.text, found.pages)

    return Tool(name, given_type, run)


REPLY = Tool("reply", SendReply, cap=4)
READ_NOTEBOOK = Tool("read_notebook", ReadNotebook, is_look=True)
EDIT_NOTEBOOK = Tool("edit_notebook", EditNotebook, cap=4)
REGENERATE_STEP = Tool("regenerate_step", RegenerateStep, cap=2)
SEARCH_KNOWLEDGE_BASE = _lookup("search_knowledge_base", SearchKnowledgeBase)
LOOKUP_CONCEPT_CARD = _lookup("lookup_concept_card", LookupConceptCard)
SEARCH_WIKIPEDIA = _lookup("search_wikipedia", SearchWikipedia)
