"""Follow-ups with no model: the pages and the run's own findings that match best, cited."""

import re
from collections.abc import AsyncGenerator

from nbpilot_protocols import markdown
from nbpilot_protocols.actions import Line
from nbpilot_protocols.conversation import Page, Reply, Source
from nbpilot_protocols.planning import PlanningReply
from nbpilot_protocols.request import Request
from nbpilot_server import lookups
from nbpilot_server.knowledge import Library

_CELL = "cell:"
_LIMITS = (
    "*This was found by search, with no model. Changing the notebook by conversation, or "
    "working out something new, needs one: set ANTHROPIC_API_KEY.*"
)
_UNCHANGED = (
    "Nothing was changed: changing a notebook by conversation needs a model, so set "
    "ANTHROPIC_API_KEY. Without one, start a new run with the change in its problem or flags, or "
    "in the studio go back to a step, and edit or regenerate it."
)
_CHANGE = re.compile(
    r"(?is)\s*(?:(?:can|could|would) you |(?![^?]*\?))(?:(?:please|now) )*"
    r"(?:add|change|delete|drop|exclude|leave out|plot|re(?:do|fit|move|name|place|run|train)|use) "
)


class LibrarianEngine:
    async def plan(self, request: Request) -> PlanningReply:
        run = request.run
        assert run and run.conversation
        question = run.conversation.message
        if _CHANGE.match(question):  # pages that share a word with it would be no answer
            return PlanningReply(target_achieved=True, reply=Reply(text=_UNCHANGED))
        search = await lookups.look_up(
            "search_knowledge_base", question, run.pages, wikipedia=False
        )
        pages, findings = search.pages[:2], _findings(request, question)
        parts = [f"**{markdown.text(page.title)}**\n\n{_inert(page.text)}" for page in pages]
        if findings:
            parts += ["**In this notebook**", *(_inert(cell.text) for cell in findings)]
        if not parts:
            parts = ["No page, and no finding of this run, matches that."]
        if not findings and run.findings.answer:
            parts.append(f"**This run's answer**\n\n{markdown.text(run.findings.answer)}")
        sources = [Source(kind="page", id=page.id, title=page.title) for page in pages] + [
            Source(kind="cell", id=cell.id.removeprefix(_CELL), title=cell.title)
            for cell in findings
        ]
        reply = Reply(text="\n\n".join([*parts, _LIMITS]), sources=sources)
        return PlanningReply(target_achieved=True, reply=reply, tool_results=[search])

    async def generate(self, request: Request) -> AsyncGenerator[Line]:
        """Never asked: every reply ends its follow-up."""
        for line in list[Line]():
            yield line


def _findings(request: Request, question: str) -> list[Page]:
    """The notebook's prose, each cell under the title of its section."""
    title, cells = "", {}
    for cell in request.observation.context.notebook.cells:
        text = cell.content or ""
        if cell.type == "markdown" and text.startswith("#"):
            heading, _, text = text.partition("\n")
            title = heading.lstrip("# ")
        if cell.type == "markdown" and text.strip():
            cells[_CELL + cell.id] = Page(id=_CELL + cell.id, title=title, text=text.strip())
    found = Library(list(cells.values())).search(question, limit=12)
    # The library may have split a long cell into pieces, whose ids start with the cell's.
    ids = dict.fromkeys(page.id.partition("#")[0] for page in found)
    return [cells[id] for id in ids if id in cells][:2]


def _inert(text: str) -> str:
    """A reply is a template, and quoted text must hold no placeholder."""
    return text.replace("{{", "{ {")
