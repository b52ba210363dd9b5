"""The seam between the server and whatever does the thinking."""

from collections.abc import AsyncGenerator
from typing import Protocol

from nbpilot_protocols.actions import Line
from nbpilot_protocols.planning import PlanningReply
from nbpilot_protocols.request import Request


class Engine(Protocol):
    """Stateless: all that an engine knows is in the request.

    The rules that hold for every engine are in `nbpilot_server.rules`.
    """

    async def plan(self, request: Request) -> PlanningReply:
        """Asked for the workflow, for a stage's steps, as a step starts, and after feedback."""

    def generate(self, request: Request) -> AsyncGenerator[Line]:
        """The actions of one behavior. The server adds `Done` unless the engine ends with it."""
