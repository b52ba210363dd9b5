"""Tools, and the toolsets that include them."""

import logging
import re
from collections import Counter
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

from anthropic import transform_schema
from pydantic import BaseModel, ConfigDict

from nbpilot_protocols.backports.asyncio import timeout
from nbpilot_protocols.conversation import Page, ToolResult
from nbpilot_protocols.request import Request

log = logging.getLogger(__name__)


class Input(BaseModel):
    """A tool's input. Its docstring is the tool's description, which the model reads."""

    model_config = ConfigDict(defer_build=True)


@dataclass(frozen=True)
class Outcome:
    status: Literal["ok", "no_result", "error"]
    text: str
    pages: list[Page] = field(default_factory=list)
    is_fault: bool = True  # of an error: whether the reply counts as unusable


@dataclass(frozen=True)
class Tool:
    """With `run`, the server answers the call and the model goes on. Without, the call is the
    model's decision, or a look that the client has to take, and it ends the request."""

    name: str
    input: type[Input]
    run: Callable[[Any, Request], Awaitable[Outcome]] | None = None
    is_look: bool = False
    cap: int = 3  # calls in one request
    seconds: float = 10
    may_fail: bool = False  # an objection to a call is its result, and no fault of the reply's
    amend_schema: Callable[[dict[str, Any]], dict[str, Any]] = dict

    @cached_property
    def definition(self) -> dict[str, Any]:
        schema = self.amend_schema(_without_noise(transform_schema(self.input)))
        return {
            "name": self.name,
            "description": " ".join(schema.pop("description").split()),
            "input_schema": schema,
            "eager_input_streaming": True,
        }


class Toolset:
    """The tools of one request, and how often each has been called."""

    def __init__(self, *tools: Tool, earlier: list[ToolResult] | None = None) -> None:
        self.tools = {tool.name: tool for tool in tools}
        self.calls = Counter(result.name for result in earlier or [])

    @property
    def decisive(self) -> list[Tool]:
        return [tool for tool in self.tools.values() if not (tool.run or tool.is_look)]

    async def run(self, tool: Tool, given: Input, request: Request) -> Outcome:
        assert tool.run
        try:
            async with timeout(tool.seconds):
                return await tool.run(given, request)
        except TimeoutError:
            return Outcome("error", f"{tool.name} did not answer within {tool.seconds:g} s.")
        except Exception as error:
            log.exception("the tool %s failed", tool.name)
            return Outcome("error", f"{tool.name} failed with {type(error).__name__}.")


def _without_noise(schema: Any) -> Any:
    """Titles only repeat the names, and an empty default says nothing. Both cost tokens."""
    if isinstance(schema, list):
        return [_without_noise(item) for item in schema]
    if isinstance(schema, str):
        return re.sub(r"\s*\{default: (?:None|False|\[\])?\}", "", schema)
    if not isinstance(schema, dict):
        return schema
    kept = {key: _without_noise(value) for key, value in schema.items()}
    return {
        key: value
        for key, value in kept.items()
        if value != "" and not (key == "title" and isinstance(value, str))
    }
