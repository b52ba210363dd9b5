"""Which engine answers a request. One never stands in for the other."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from pydantic import ValidationError
from pydantic_settings import SettingsError

from nbpilot_protocols.request import Capability, EngineName, Request
from nbpilot_protocols.wire import faults
from nbpilot_server.engines.claude.config import ClaudeConfig
from nbpilot_server.engines.engine import Engine
from nbpilot_server.metrics import Metrics

if TYPE_CHECKING:
    from nbpilot_server.engines.claude.engine import ClaudeEngine

# What the built-in analyses rely on, beside a profile of the data.
_ANALYSES_NEED = (Capability.ACCEPTANCE, Capability.TEMPLATES, Capability.EDITS, Capability.REPORT)


class EngineUnavailable(Exception):
    pass


class Engines:
    """Each engine is imported on first use: the SDK alone takes most of a second."""

    def __init__(self, default: EngineName = "auto", env_file: str | None = None) -> None:
        self.metrics = Metrics()
        self._config = None if default == "builtin" else _claude_config(env_file)
        if default == "claude" and self._config is None:
            raise EngineUnavailable("the Claude engine needs ANTHROPIC_API_KEY, which is not set")

    def choose(self, request: Request) -> tuple[str, Engine]:
        wanted = request.run.options.engine if request.run else "auto"
        if wanted == "claude" and self._config is None:
            raise EngineUnavailable("this server does not offer the Claude engine")
        if wanted != "builtin" and self._config:
            return "claude", self._claude if request.run else self._foreign_claude
        if request.run and request.run.conversation:
            return "builtin", self._builtin
        if request.run and request.run.files and all(map(request.understands, _ANALYSES_NEED)):
            return "builtin", self._builtin
        return "builtin", self._foreign_builtin

    def describe(self) -> dict[str, Any]:
        if self._config is None:
            return {"engine": "builtin", "engines": ["builtin"]}
        model = {"model": self._config.model, "model_host": self._config.host}
        return {"engine": "claude", "engines": ["builtin", "claude"], **model}

    async def close(self) -> None:
        if "_claude" in vars(self):
            await self._claude.close()

    @cached_property
    def _builtin(self) -> Engine:
        from nbpilot_server.engines.builtin import BuiltinEngine

        return BuiltinEngine()

    @cached_property
    def _foreign_builtin(self) -> Engine:
        from nbpilot_server.engines.foreign.engine import ForeignEngine
        from nbpilot_server.engines.foreign.short.author import BuiltinAuthor

        return ForeignEngine(BuiltinAuthor())

    @cached_property
    def _foreign_claude(self) -> Engine:
        from nbpilot_server.engines.foreign.claude import ClaudeAuthor
        from nbpilot_server.engines.foreign.engine import ForeignEngine

        return ForeignEngine(ClaudeAuthor(self._claude))

    @cached_property
    def _claude(self) -> "ClaudeEngine":
        from nbpilot_server.engines.claude.engine import ClaudeEngine

        assert self._config
        return ClaudeEngine(self._config, self.metrics)


def _claude_config(env_file: str | None) -> ClaudeConfig | None:
    try:
        config = ClaudeConfig(_env_file=env_file)
    except ValidationError as error:
        fault = faults(error)[0]
        setting = f"NBPILOT_{fault['field'].upper()}"
        raise EngineUnavailable(f"the setting {setting}: {fault['message']}") from None
    except SettingsError:
        raise EngineUnavailable("the setting NBPILOT_PRICES is not JSON") from None
    return config if config.api_key else None
