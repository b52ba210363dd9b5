"""Follow-ups to a finished notebook, and the knowledge that answers cite."""

from typing import Any, Literal

from pydantic import Field

from nbpilot_protocols.specs import Section
from nbpilot_protocols.wire import Sparse, Wire


class Page(Wire):
    """A piece of knowledge: a guide or card of ours, a page of the user's, or an excerpt."""

    id: str
    title: str
    text: str
    kind: Literal["guide", "card", "user", "wikipedia"] = "user"
    url: str | None = None


class ToolResult(Wire):
    """A tool call together with its result, so that the two are kept or dropped as one."""

    name: str
    arguments: dict[str, Any] = {}
    status: Literal["ok", "no_result", "error"]
    text: str = ""
    image: Sparse[str | None] = Field(None, description="A PNG in base64.")
    pages: Sparse[list[Page]] = Field([], description="What it retrieved, which may be cited.")


class Source(Wire):
    kind: Literal["page", "cell"]
    id: str
    title: str = ""
    url: str | None = None


class Reply(Wire):
    text: str = Field(description="Markdown, as a template.")
    sources: list[Source] = []


class Exchange(Wire):
    """One finished turn."""

    message: str
    reply: str
    tools: list[ToolResult] = []
    diff: Sparse[str] = Field("", description="How it changed the notebook.")


class Conversation(Wire):
    message: str
    history: list[Exchange] = []
    sections: Sparse[list[Section]] = Field([], description="Those reported, oldest first.")
    diff: Sparse[str] = Field("", description="What this turn has changed so far.")
    warnings: Sparse[list[str]] = Field([], description="All that the run's result has.")
