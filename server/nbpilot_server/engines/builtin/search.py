"""Answers a question about the work with the pages and the findings that match best, cited."""

from nbpilot_protocols import markdown
from nbpilot_protocols.conversation import Page, Reply, Source
from nbpilot_protocols.planning import PlanningReply
from nbpilot_protocols.request import Request
from nbpilot_server import lookups
from nbpilot_server.knowledge import Library

_CELL = "cell:"
_LIMITS = (
    "*This was found by search, with no model. Without one, a follow-up can also ask a question of "
    "the data, or change the last one. Anything else needs one: set ANTHROPIC_API_KEY.*"
)


async def answer(request: Request) -> PlanningReply:
    run = request.run
    assert run and run.conversation
    question = run.conversation.message
    search = await lookups.look_up("search_knowledge_base", question, run.pages, wikipedia=False)
    pages, findings = search.pages[:2], _findings(request, question)
    parts = list(map(_quoted, pages))
    if findings:
        parts += ["**In this notebook**", *(_inert(cell.text) for cell in findings)]
    if not parts:
        parts = ["No page, and no finding of this run, matches that."]
    if not findings and run.findings.answer:
        parts.append(f"**This run's answer**\n\n{markdown.text(run.findings.answer)}")
    sources = [Source(kind="page", id=page.id, title=page.title) for page in pages] + [
        Source(kind="cell", id=cell.id.removeprefix(_CELL), title=cell.title) for cell in findings
    ]
    reply = Reply(text="\n\n".join([*parts, _LIMITS]), sources=sources)
    return PlanningReply(target_achieved=True, reply=reply, tool_results=[search])


def decline(request: Request, reason: str) -> PlanningReply:
    """The user's own pages, such as a data dictionary, may still say what was wanted."""
    run = request.run
    assert run and run.conversation
    found = Library(run.pages).search(run.conversation.message, limit=12) if run.pages else []
    pages = [page for page in found if page.kind == "user"][:2]
    parts = [f"Nothing was changed. {markdown.text(reason)}", *map(_quoted, pages)]
    sources = [Source(kind="page", id=page.id, title=page.title) for page in pages]
    return PlanningReply(
        target_achieved=True, reply=Reply(text="\n\n".join(parts), sources=sources)
    )


def _quoted(page: Page) -> str:
    return f"**{markdown.text(page.title)}**\n\n{_inert(page.text)}"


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
