"""The knowledge tools, for the model and for the user alike."""

import asyncio
import os

from pydantic_settings import BaseSettings, SettingsConfigDict

from nbpilot_protocols.conversation import Page, ToolResult
from nbpilot_server.knowledge import Library, SearchFailed, search_wikipedia

TOOLS = ("search_knowledge_base", "lookup_concept_card", "search_wikipedia")
WIKIPEDIA_API = "https://en.wikipedia.org/w/api.php"


class _Settings(BaseSettings):
    model_config = SettingsConfigDict(env_file=".env", extra="ignore")

    nbpilot_wikipedia_contact: str = ""


async def look_up(tool: str, query: str, pages: list[Page], *, wikipedia: bool) -> ToolResult:
    """`no_result` means that nothing was found; `error`, that the search could not be made."""
    result = ToolResult(name=tool, arguments={"query": query}, status="error")
    try:
        found = await _found(tool, query, Library(pages), wikipedia)
    except SearchFailed as error:
        return result.replace(text=f"Could not search: {error}")
    if not found:
        return result.replace(status="no_result", text="Nothing was found.")
    return result.replace(status="ok", text=as_text(found), pages=found)


def as_text(pages: list[Page]) -> str:
    return "\n\n".join(f"[page {page.id}] {page.title}\n{page.text}" for page in pages)


async def _found(tool: str, query: str, library: Library, wikipedia: bool) -> list[Page]:
    match tool:
        case "search_knowledge_base":
            return await asyncio.to_thread(library.search, query)  # it may build an index
        case "lookup_concept_card":
            return list(filter(None, [library.card(query) or library.page(query)]))
        case "search_wikipedia" if wikipedia:
            url = os.environ.get("NBPILOT_WIKIPEDIA_URL") or WIKIPEDIA_API
            return await search_wikipedia(query, url, _Settings().nbpilot_wikipedia_contact)
        case "search_wikipedia":
            raise SearchFailed("Wikipedia is off; --wikipedia turns it on")
    raise SearchFailed(f"there is no tool {tool[:60]!r}, only {', '.join(TOOLS)}")
