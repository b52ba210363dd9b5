"""Replies that take a while: they keep the connection alive, and stop when the client leaves."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Awaitable, Coroutine
from contextlib import aclosing
from typing import Any, TypeVar

import orjson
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
from nbpilot_protocols.planning import PlanningReply, Stop
from nbpilot_protocols.request import SPENT_HEADER
from nbpilot_protocols.result import Usage
from nbpilot_server import spending
from nbpilot_server.rules import EngineStopped, engine_fault

KEEP_ALIVE_SECONDS = 10.0
SPENDING_SECONDS = 1.0

log = logging.getLogger(__name__)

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
    done = Done()
    async with aclosing(lines):
        async for line in lines:
            match line:
                case StreamError():
                    raise EngineStopped(line.message)
                case Retract():
                    actions.clear()
                case Done():
                    done = line
                case _:
                    actions.append(line)
    usage = done.usage if done.usage.model_calls else None
    return Generated(actions=actions, usage=usage, **done.sequel)


class MeteredReply(Response):
    """A planning reply whose headers leave as soon as it begins to cost, and say how much."""

    media_type = "application/json"

    def __init__(self, work: Coroutine[Any, Any, PlanningReply], headers: dict[str, str]) -> None:
        self.status_code, self.background = 200, None
        self.init_headers(headers)
        self._work = work

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        spent: asyncio.Future[Usage] = asyncio.Future()
        spending.listener.set(lambda total: None if spent.done() else spent.set_result(total))
        working = asyncio.create_task(while_connected(receive, self._work))
        try:
            either: list[asyncio.Future[Any]] = [working, spent]
            await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
            if working.done():
                body = orjson.dumps(working.result().wire())
                whole = Response(body, headers=self.headers)
                return await whole(scope, receive, send)
            self.headers[SPENT_HEADER] = spent.result().model_dump_json()
            await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
            await _send(send, orjson.dumps((await _outcome(working)).wire()), more=False)
        finally:
            working.cancel()
            await asyncio.gather(working, return_exceptions=True)


async def _outcome(working: Awaitable[PlanningReply]) -> PlanningReply:
    """The status has gone out, so a fault has to be told in the body."""
    try:
        return await working
    except Exception as error:
        if not isinstance(error, ClientDisconnect):
            log.exception("the engine failed while planning")
        stop = Stop(status="failed", message=engine_fault(error))
        return PlanningReply(target_achieved=False, stop=stop)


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
        untold: dict[str, Usage] = {}
        spending.listener.set(lambda total: untold.update(spent=total))

        async def tell(line: dict[str, Any]) -> None:
            spent = {"spent": untold.pop("spent").wire()} if untold else {}
            await _send(send, ndjson.encode(line | spent))

        async def keep_alive() -> None:
            tick, silence = min(SPENDING_SECONDS, KEEP_ALIVE_SECONDS), 0.0
            while True:
                await asyncio.sleep(tick)
                if (silence := silence + tick) >= KEEP_ALIVE_SECONDS or untold:
                    silence = 0
                    await tell({"keep_alive": True})

        await self._start(send)
        beating = asyncio.create_task(keep_alive())
        try:
            async for line in self._lines:
                await tell(write_line(line))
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
