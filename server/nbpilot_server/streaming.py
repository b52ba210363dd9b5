"""Replies that take a while: they keep the connection alive, and stop when the client leaves."""

import asyncio
from collections.abc import AsyncGenerator, Awaitable, Coroutine
from contextlib import aclosing
from typing import Any, TypeVar

from starlette.requests import ClientDisconnect
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from nbpilot_protocols import ndjson
from nbpilot_protocols.actions import (
    Action,
    Done,
    Generated,
    Line,
    Retract,
    StreamError,
    write_line,
)
from nbpilot_server.rules import EngineStopped

KEEP_ALIVE_SECONDS = 10.0

T = TypeVar("T")


async def while_connected(receive: Receive, work: Coroutine[Any, Any, T]) -> T:
    """Cancels `work`, and with it any model call, if the client disconnects."""

    async def disconnected() -> None:
        while (await receive())["type"] != "http.disconnect":
            pass

    working, watching = asyncio.create_task(work), asyncio.create_task(disconnected())
    try:
        await asyncio.wait([working, watching], return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise ClientDisconnect
        return working.result()
    finally:
        working.cancel()
        watching.cancel()
        await asyncio.gather(working, watching, return_exceptions=True)


async def collect(lines: AsyncGenerator[Line]) -> Generated:
    actions: list[Action] = []
    usage = None
    async with aclosing(lines):
        async for line in lines:
            match line:
                case StreamError():
                    raise EngineStopped(line.message)
                case Retract():
                    actions.clear()
                case Done():
                    usage = line.usage if line.usage.model_calls else None
                case _:
                    actions.append(line)
    return Generated(actions=actions, usage=usage)


class ActionStream(Response):
    """Sends each line as the engine yields it."""

    media_type = ndjson.MEDIA_TYPE

    def __init__(
        self, lines: AsyncGenerator[Line], headers: dict[str, str], *, control_lines: bool
    ) -> None:
        self.status_code, self.background = 200, None
        self.init_headers(headers | {"Cache-Control": "no-store", "X-Accel-Buffering": "no"})
        self._lines, self._control_lines = lines, control_lines

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        stream = self._send_all if self._control_lines else self._send_actions
        async with aclosing(self._lines):
            await while_connected(receive, stream(send))

    async def _send_all(self, send: Send) -> None:
        async def keep_alive() -> None:
            while True:
                await asyncio.sleep(KEEP_ALIVE_SECONDS)
                await _send(send, ndjson.encode({"keep_alive": True}))

        await self._start(send)
        beating = asyncio.create_task(keep_alive())
        try:
            async for line in self._lines:
                await _send(send, ndjson.encode(write_line(line)))
        finally:
            beating.cancel()
        await _send(send, b"", more=False)

    async def _send_actions(self, send: Send) -> None:
        """A base client hears of a fault as an HTTP error or, once actions are out, as a cut."""
        started = False
        async for line in self._lines:
            if isinstance(line, StreamError) or (isinstance(line, Retract) and started):
                raise EngineStopped(line.reason if isinstance(line, Retract) else line.message)
            if isinstance(line, Retract):
                continue
            if not started:
                await self._start(send)
                started = True
            if not isinstance(line, Done):
                await _send(send, ndjson.encode(write_line(line), ascii_only=True))
        await _send(send, b"", more=False)

    def _start(self, send: Send) -> Awaitable[None]:
        return send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})


def _send(send: Send, body: bytes, *, more: bool = True) -> Awaitable[None]:
    return send({"type": "http.response.body", "body": body, "more_body": more})
