"""The client's side of `/planning` and `/generating`."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Callable, Iterable, Iterator
from contextlib import aclosing, suppress
from typing import Any

import httpx2
import orjson
from pydantic import ValidationError

from nbpilot_client.errors import InputError, Stopped
from nbpilot_protocols import ndjson
from nbpilot_protocols.actions import Done, Line, Retract, StreamError, UnknownAction, read_line
from nbpilot_protocols.backports.asyncio import timeout
from nbpilot_protocols.planning import PlanningReply
from nbpilot_protocols.request import CAPABILITIES_HEADER, SPENT_HEADER, Capability
from nbpilot_protocols.result import Usage
from nbpilot_protocols.wire import ProtocolError, explain

ATTEMPTS = 3
FIRST_PAUSE_SECONDS = 0.5
REPLY_SECONDS = 900  # above the server's own deadline for a request
SILENCE_SECONDS = 60  # for a stream that promised keep-alives

log = logging.getLogger(__name__)


class _Transient(Exception):
    """A fault that another attempt may not meet."""


class _Tab:
    """What one attempt has cost. It is counted as it is told, since the reply may never come."""

    def __init__(self, count: Callable[[Usage], None]) -> None:
        self._count, self._told = count, Usage()

    def take(self, told: Any) -> None:
        with suppress(ValidationError):
            total = (Usage.model_validate_json if type(told) is str else Usage.model_validate)(told)
            # Not each word of the reply: every count is a write to the disk.
            if total.model_calls > self._told.model_calls or self.rest(total).output_tokens > 500:
                self._count(self.rest(total))
                self._told = total

    def rest(self, total: Usage) -> Usage:
        return total - self._told if total.model_calls else total


class Planner:
    """The `usage` of what it returns is what `on_spending` has not been told already."""

    def __init__(self, planning_url: str, generating_url: str, token: str | None) -> None:
        self._planning_url, self._generating_url = planning_url, generating_url
        self._http = http_client(planning_url, token)
        self.on_spending: Callable[[Usage], None] = lambda _: None

    async def close(self) -> None:
        await self._http.aclose()

    async def health(self) -> dict[str, Any]:
        """What the server says of itself. One that knows only the base protocol says nothing."""
        try:
            response = await self._http.get(self._planning_url.rpartition("/")[0] + "/health")
            health = response.json()
        except (httpx2.ConnectError, httpx2.ConnectTimeout) as error:
            raise InputError(
                f"cannot reach the planning server at {self._planning_url} ({_cause(error)}). "
                "Start one with `nbpilot serve`, or give no server to use the run's own."
            ) from None
        except (httpx2.HTTPError, ValueError):
            return {}
        return health if isinstance(health, dict) else {}

    async def plan(self, request: dict[str, Any]) -> PlanningReply:
        body = _body(request, stream=False)
        for attempt in range(1, ATTEMPTS + 1):
            try:
                return await self._reply(body)
            except ValidationError as error:
                raise Stopped(f"{self._planning_url} sent a bad reply: {explain(error)}") from None
            except (httpx2.RequestError, _Transient) as error:
                failure = _gave_up(self._planning_url, error)
            if attempt < ATTEMPTS:
                await _pause(attempt)
        raise Stopped(failure)

    async def generate(self, request: dict[str, Any]) -> AsyncGenerator[Line]:
        """Lines as they arrive, ending in `Done` or `StreamError`. A cut shows as `Retract`."""
        body = _body(request, stream=True)
        for attempt in range(1, ATTEMPTS + 1):
            try:
                async with aclosing(self._stream(body)) as lines:
                    async for line in lines:
                        yield line
                return
            except Stopped as refusal:
                yield StreamError(status="failed", message=str(refusal))
                return
            except (httpx2.RequestError, TimeoutError, ProtocolError, _Transient) as error:
                if attempt == ATTEMPTS:
                    yield StreamError(
                        status="failed", message=_gave_up(self._generating_url, error)
                    )
                else:
                    yield Retract(reason=f"the stream broke off ({_cause(error)})")
                    await _pause(attempt)

    async def _reply(self, body: bytes) -> PlanningReply:
        tab = _Tab(self.on_spending)
        async with self._http.stream("POST", self._planning_url, content=body) as response:
            await _require_success(response)
            if told := response.headers.get(SPENT_HEADER):
                tab.take(told)
            reply = PlanningReply.model_validate_json(await response.aread())
        return reply.replace(usage=reply.usage and tab.rest(reply.usage))

    async def _stream(self, body: bytes) -> AsyncGenerator[Line]:
        tab = _Tab(self.on_spending)
        async with self._http.stream("POST", self._generating_url, content=body) as response:
            await _require_success(response)
            agreed = response.headers.get(CAPABILITIES_HEADER, "").replace(" ", "").split(",")
            promised_done = Capability.DONE in agreed
            decoder, chunks, last = ndjson.Decoder(), response.aiter_bytes(), None
            while True:
                async with timeout(SILENCE_SECONDS if promised_done else None):
                    chunk = await anext(chunks, None)
                for line in _lines(decoder.close() if chunk is None else decoder.feed(chunk), tab):
                    if isinstance(line, Done | StreamError):
                        last = line
                    else:
                        yield line
                if chunk is None:
                    break
        if last is None and promised_done:
            raise _Transient("it ended without its last line")
        yield last.replace(usage=tab.rest(last.usage)) if last else Done()


def http_client(url: str, token: str | None, scheme: str = "Bearer") -> httpx2.AsyncClient:
    try:
        parsed = httpx2.URL(url)
    except httpx2.InvalidURL:
        parsed = httpx2.URL()
    if parsed.scheme not in ("http", "https") or not parsed.host:
        raise InputError(f"expected a URL that starts with http:// or https://, and got {url!r}")
    authorization = {"Authorization": f"{scheme} {token}"} if token else {}
    return httpx2.AsyncClient(
        headers={"Content-Type": "application/json", **authorization},
        timeout=httpx2.Timeout(REPLY_SECONDS, connect=10),
        trust_env=parsed.host not in ("127.0.0.1", "localhost", "::1"),  # no proxy for loopback
    )


def _lines(values: Iterable[Any], tab: _Tab) -> Iterator[Line]:
    for value in values:
        if isinstance(value, dict) and "spent" in value:
            tab.take(value["spent"])
        # A server that cannot stream answers with all of its actions in one object.
        whole = value.get("actions") if isinstance(value, dict) else None
        for item in whole if isinstance(whole, list) else [value]:
            try:
                if line := read_line(item if whole is None else {"action": item}):
                    yield line
            except UnknownAction as error:
                log.warning("skipped an %s", error)


def _body(request: dict[str, Any], *, stream: bool) -> bytes:
    return orjson.dumps(request | {"options": {"stream": stream, "capabilities": list(Capability)}})


async def _pause(attempt: int) -> None:
    await asyncio.sleep(FIRST_PAUSE_SECONDS * 3 ** (attempt - 1))


async def _require_success(response: httpx2.Response) -> None:
    if response.is_success:
        return
    await response.aread()
    try:
        detail = response.json()["error"]
    except (ValueError, KeyError, TypeError):
        detail = response.text[:300]
    if response.status_code in (408, 429) or response.status_code >= 500:
        raise _Transient(f"HTTP {response.status_code}: {detail}")
    raise Stopped(f"{response.url} refused the request (HTTP {response.status_code}): {detail}")


def _gave_up(url: str, error: Exception) -> str:
    return f"No usable reply from {url} in {ATTEMPTS} attempts: {_cause(error)}"


def _cause(error: Exception) -> str:
    return str(error) or type(error).__name__
