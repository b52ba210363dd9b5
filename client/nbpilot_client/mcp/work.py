"""Runs the calls' work: a few at a time, with progress, and with a clean stop."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Coroutine
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import anyio

from nbpilot_client.runner.events import Event
from nbpilot_client.runner.session import Session
from nbpilot_client.settings import Settings

MAX_AT_WORK = 4
HEARTBEAT_SECONDS = 10  # Many clients give up on a call that is silent for a minute.

T = TypeVar("T")
Progress = Callable[[float, float | None, str], Awaitable[None]]
Job = Callable[[Session], Coroutine[Any, Any, T]]


class Work:
    def __init__(self) -> None:
        self._room = asyncio.Semaphore(MAX_AT_WORK)
        self._turns: defaultdict[Path | None, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._tasks: set[asyncio.Task[Any]] = set()
        self._stopping: set[asyncio.Task[Any]] = set()

    async def do(self, job: Job[T], progress: Progress, folder: Path | None = None) -> T:
        """Jobs on one folder take turns."""
        news: asyncio.Queue[str] = asyncio.Queue()

        def listen(event: Event) -> None:
            if event.kind in ("note", "reading", "step"):
                news.put_nowait(event.text)

        async def in_turn() -> T:
            async with self._turns[folder] if folder else asyncio.Lock(), self._room:
                # No setting of the environment's may send the data to a server or a remote kernel.
                return await job(Session(listen, settings=Settings.model_construct()))

        # In a task of its own: the SDK cancels a call again at every await, which would cut short
        # the clean-up that saves the run and stops its kernel.
        task, telling = asyncio.create_task(in_turn()), asyncio.create_task(_tell(news, progress))
        self._tasks.add(task)
        try:
            return await asyncio.shield(task)
        finally:
            telling.cancel()
            with anyio.CancelScope(shield=True):
                await self._stop(task)
                await asyncio.gather(telling, return_exceptions=True)
            self._tasks.discard(task)
            self._stopping.discard(task)

    async def stop_all(self) -> None:
        await asyncio.gather(*map(self._stop, list(self._tasks)))

    async def _stop(self, task: asyncio.Task[Any]) -> None:
        if task not in self._stopping:
            self._stopping.add(task)
            task.cancel()
        await asyncio.wait([task])


async def _tell(news: asyncio.Queue[str], progress: Progress) -> None:
    latest = "Working"
    for number in count(1):
        with suppress(asyncio.TimeoutError):
            latest = await asyncio.wait_for(news.get(), HEARTBEAT_SECONDS)
        await progress(number, None, latest)
