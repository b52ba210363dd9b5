"""One piece of code on its way through a kernel, as a whole reply or as a stream."""

import asyncio
import json
import time
from collections import deque
from collections.abc import AsyncIterator
from typing import Any

from nbpilot_client.kernels.backend_items import item_of, now
from nbpilot_client.kernels.kernel import KernelDied
from nbpilot_client.kernels.outputs import Outputs
from nbpilot_protocols.backports.asyncio import timeout

KEEP_ALIVE_SECONDS = 10
MAX_BACKLOG_BYTES = 64 * 2**20


class Execution:
    """It goes on if the caller hangs up, and its outputs can then be had from the status."""

    def __init__(self, *, is_streamed: bool) -> None:
        self.is_cancelled = False
        self._outputs, self._is_streamed = Outputs(), is_streamed
        self._start_time, self._began = now(), time.monotonic()
        self._ended: float | None = None
        self._death: KernelDied | None = None
        self._backlog: deque[bytes] = deque()
        self._backlog_size = self._skipped = 0
        self._news = asyncio.Event()

    def receive(self, kind: str, content: dict[str, Any]) -> None:
        self._outputs.receive(kind, content)
        self._queue(kind, content)

    def fail(self, content: dict[str, Any]) -> None:
        self._outputs.fail(content)
        self._queue("failure", content)

    def end(self, death: KernelDied | None) -> None:
        self._ended, self._death = time.monotonic(), death
        self._queue("end", {"death": self._death_fields()})

    def reply(self) -> dict[str, Any]:
        """An exception is one of the outputs: clients drop them all if the status is `error`."""
        status, error = "ok", None
        if self._death:
            status, error = "error", str(self._death)
        elif self.is_cancelled and (failure := self._outputs.error):
            status, error = "cancelled", f"{failure.name}: {failure.message}"
        return {
            "status": status if self._ended else "running",
            "outputs": [item_of(output) for output in self._outputs.collected()],
            "error": error,
            "message": error,  # where clients look for it
            "death": self._death_fields(),
            "start_time": self._start_time,
            "timestamp": now(),
            "elapsed_time": (self._ended or time.monotonic()) - self._began,
        }

    async def lines(self) -> AsyncIterator[bytes]:
        """Jupyter's messages as they come, then `failure` if the code raised, then `end`."""
        try:
            while self._backlog or not self._ended:
                yield await self._next_line()
        finally:
            self._is_streamed = False
            self._backlog.clear()

    async def _next_line(self) -> bytes:
        if not self._backlog:
            self._news.clear()
            try:
                async with timeout(KEEP_ALIVE_SECONDS):
                    await self._news.wait()
            except TimeoutError:
                return b"\n"
        if skipped := self._skipped:
            self._skipped = 0
            return _line(
                "stream", {"name": "stderr", "text": f"[… {skipped:,} outputs left out …]\n"}
            )
        self._backlog_size -= len(self._backlog[0])
        return self._backlog.popleft()

    def _queue(self, kind: str, content: dict[str, Any]) -> None:
        if not self._is_streamed:
            return
        while self._backlog_size > MAX_BACKLOG_BYTES and kind != "end":  # the caller lags behind
            self._backlog_size -= len(self._backlog.popleft())
            self._skipped += 1
        self._backlog.append(_line(kind, content))
        self._backlog_size += len(self._backlog[-1])
        self._news.set()

    def _death_fields(self) -> dict[str, Any] | None:
        return {"cause": str(self._death), "by_cell": self._death.by_cell} if self._death else None


def _line(kind: str, content: dict[str, Any]) -> bytes:
    return json.dumps({"kind": kind, "content": content}).encode() + b"\n"
