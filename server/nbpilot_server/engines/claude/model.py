"""Calls the model: bounded retries, then the fallback model, then a clear failure."""

import asyncio
import json
import random
import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any

import anthropic

from nbpilot_protocols.backports.asyncio import timeout_at
from nbpilot_server.engines.claude.budget import Budget, Halt, tokens_in
from nbpilot_server.engines.claude.config import ClaudeConfig
from nbpilot_server.engines.claude.faults import Transient, meaning_of
from nbpilot_server.engines.claude.reply import InputSoFar, Reply
from nbpilot_server.guard import is_loopback
from nbpilot_server.metrics import CallRecord, Metrics

ATTEMPTS, FALLBACK_ATTEMPTS = 3, 2
FIRST_PAUSE_SECONDS = 1.0
LONGEST_PAUSE_SECONDS = 60.0
IMAGE_TOKENS = 1600


@dataclass(frozen=True)
class Discarded:
    """Whatever was streamed of this reply does not count."""

    reason: str


class Model:
    def __init__(self, config: ClaudeConfig, metrics: Metrics) -> None:
        self.config, self.metrics = config, metrics
        self._client = anthropic.AsyncAnthropic(
            api_key=config.api_key,
            base_url=config.base_url,
            max_retries=0,  # the SDK neither retries a broken stream nor bounds `retry-after`
            timeout=anthropic.Timeout(config.silence_seconds, connect=10),
            # llama-server drops some requests that reuse a connection.
            default_headers={"Connection": "close"} if is_loopback(config.host) else None,
        )

    async def close(self) -> None:
        await self._client.close()

    async def ask(
        self, prompt: dict[str, Any], purpose: str, budget: Budget
    ) -> AsyncGenerator[InputSoFar | Discarded | Reply]:
        """Ends with a whole reply, or raises Halt. `prompt` has system, tools and messages."""
        config, cause = self.config, ""
        for model, attempts in {config.model: ATTEMPTS, **self._fallback}.items():
            if model != config.model:
                budget.notes.append(f"{config.model} failed ({cause}), so {model} was asked.")
            for attempt in range(attempts):
                budget.require_room(model, prompt_tokens(prompt))
                call = CallRecord(model, purpose, fallback=model != config.model)
                try:
                    async with aclosing(self._attempt(prompt, call, budget)) as events:
                        async for event in events:
                            yield event
                    return
                except Transient as fault:
                    cause, backoff = str(fault), FIRST_PAUSE_SECONDS * 2**attempt
                    pause = fault.retry_after or backoff * random.uniform(0.75, 1.25)
                yield Discarded(f"the model's reply failed ({cause})")
                time_left = budget.deadline - asyncio.get_running_loop().time()
                if attempt == attempts - 1 or pause > min(LONGEST_PAUSE_SECONDS, time_left):
                    break
                await asyncio.sleep(pause)
        models = " and ".join([config.model, *self._fallback])
        raise Halt(f"No reply from {models} at {config.host}: {cause.rstrip('.')}.")

    @property
    def _fallback(self) -> dict[str, int]:
        wanted = self.config.fallback_model not in ("none", self.config.model)
        return {self.config.fallback_model: FALLBACK_ATTEMPTS} if wanted else {}

    async def _attempt(
        self, prompt: dict[str, Any], call: CallRecord, budget: Budget
    ) -> AsyncGenerator[InputSoFar | Reply]:
        reply, began, effort = Reply(), time.monotonic(), self.config.effort_for(call.model)
        try:
            async with timeout_at(budget.deadline):
                stream = await self._client.messages.create(
                    model=call.model,
                    max_tokens=self.config.reply_tokens,
                    output_config={"effort": effort} if effort else anthropic.omit,
                    stream=True,
                    **prompt,
                )
            reply.usage["input_tokens"] = prompt_tokens(prompt)  # until the stream says
            async with stream:
                while True:
                    # Around each wait alone: a time-out must not fire in whoever we yield to.
                    async with timeout_at(budget.deadline):
                        event = await anext(stream, None)
                    if event is None:
                        break
                    grown = reply.take(event.to_dict(warnings=False))
                    budget.expect(self._priced(call, reply))
                    if grown:
                        yield grown
            call.outcome = reply.stop_reason if reply.is_whole and reply.stop_reason else "cut"
        except TimeoutError:
            call.outcome = "deadline"
            limit = f"NBPILOT_DEADLINE_SECONDS={self.config.deadline_seconds:g}"
            raise Halt(f"The model did not finish within {limit}.") from None
        except (anthropic.APIError, json.JSONDecodeError) as error:
            call.outcome = str(getattr(error, "type", None) or type(error).__name__)
            raise meaning_of(error, self.config.host) from None
        finally:
            call.latency_s = round(time.monotonic() - began, 3)
            call.tools = [made.tool for made in reply.calls]
            budget.charge(self._priced(call, reply))
            self.metrics.call(call)
        if not reply.is_whole:
            raise Transient("the stream ended early")
        yield reply

    def _priced(self, call: CallRecord, reply: Reply) -> CallRecord:
        usage = reply.usage
        call.input_tokens = usage.get("input_tokens", 0)
        call.cache_read_tokens = usage.get("cache_read_input_tokens", 0)
        call.cache_write_tokens = usage.get("cache_creation_input_tokens", 0)
        # A cut stream never says what it wrote, and is billed all the same.
        unreported = 0 if reply.stop_reason else reply.characters // 3
        call.output_tokens = max(usage.get("output_tokens", 0), unreported)
        prompt = (call.input_tokens, call.cache_write_tokens, call.cache_read_tokens)
        call.cost_usd = self.config.price(call.model, sum(prompt)).of(*prompt, call.output_tokens)
        return call


def prompt_tokens(part: Any) -> int:
    match part:
        case {"type": "image"}:
            return IMAGE_TOKENS
        case dict():
            return sum(1 + prompt_tokens(value) for value in part.values())
        case list():
            return sum(map(prompt_tokens, part))
    return tokens_in(str(part))
