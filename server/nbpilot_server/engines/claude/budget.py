"""What one request may spend, and what it has."""

import asyncio
from typing import Literal

from nbpilot_protocols.request import Run
from nbpilot_protocols.result import Usage
from nbpilot_server import spending
from nbpilot_server.engines.claude.config import ClaudeConfig
from nbpilot_server.metrics import CallRecord


class Halt(Exception):
    """The engine cannot go on with this request."""

    def __init__(self, message: str, status: Literal["failed", "paused"] = "failed") -> None:
        super().__init__(message)
        self.status = status


class Budget:
    def __init__(self, config: ClaudeConfig, run: Run) -> None:
        self._config, self._run = config, run
        self.deadline = asyncio.get_running_loop().time() + config.deadline_seconds
        self.usage = Usage()
        self.notes: list[str] = []  # what the user must hear of, such as a change of model

    def require_room(self, model: str, prompt_tokens: int) -> None:
        """Checked before each call. The reply's own cost is unknown, so it may pass the cap."""
        config, run = self._config, self._run
        spent = run.spent + self.usage
        least = config.price(model, prompt_tokens).of(prompt_tokens, 0, 0, 0)
        if spent.cost_usd + least > run.options.max_cost:
            limit = f"the next call would pass --max-cost {run.options.max_cost:g}"
        elif spent.input_tokens + spent.output_tokens + prompt_tokens > config.max_tokens:
            limit = f"the next call would pass NBPILOT_MAX_TOKENS={config.max_tokens}"
        elif run.behaviors >= config.max_behaviors:
            limit = f"it has reached NBPILOT_MAX_BEHAVIORS={config.max_behaviors}"
        else:
            return
        message = f"Paused at US$ {spent.cost_usd:.2f}: {limit}. Raise that limit to go on."
        raise Halt(message, "paused")

    def expect(self, call: CallRecord) -> None:
        """For a call under way, which is billed even if nobody waits for its end."""
        spending.report(self.usage + _usage(call))

    def charge(self, call: CallRecord) -> None:
        self.usage += _usage(call)


def _usage(call: CallRecord) -> Usage:
    return Usage(
        model_calls=1,
        input_tokens=call.input_tokens + call.cache_read_tokens + call.cache_write_tokens,
        output_tokens=call.output_tokens,
        cost_usd=call.cost_usd,
    )


def tokens_in(text: str) -> int:
    """An estimate on the high side: code and numbers take more tokens than prose does."""
    wide = len(text) - len(text.encode("ascii", "ignore"))
    return (len(text) - wide) // 3 + wide + 1
