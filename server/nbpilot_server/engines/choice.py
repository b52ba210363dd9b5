"""Which engine answers a request. One never stands in for the other."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from nbpilot_protocols.request import Capability, EngineName, Request
from nbpilot_server.engines.describe import DescribeEngine
from nbpilot_server.engines.engine import Engine

# What the built-in recipes rely on, beside a profile of the data.
_RECIPES_NEED = (Capability.ACCEPTANCE, Capability.TEMPLATES, Capability.EDITS, Capability.REPORT)


class EngineUnavailable(Exception):
    pass


@dataclass
class Engines:
    offered: EngineName = "auto"

    def choose(self, request: Request) -> tuple[str, Engine]:
        wanted = request.run.options.engine if request.run else "auto"
        if wanted == "claude":
            raise EngineUnavailable("the Claude engine needs ANTHROPIC_API_KEY")
        if request.run and request.run.files and all(map(request.understands, _RECIPES_NEED)):
            return "builtin", self._builtin
        return "builtin", DescribeEngine()

    def describe(self) -> dict[str, Any]:
        return {"engine": "builtin", "engines": ["builtin"]}

    async def close(self) -> None:
        pass

    @cached_property
    def _builtin(self) -> Engine:
        from nbpilot_server.engines.builtin import BuiltinEngine

        return BuiltinEngine()
