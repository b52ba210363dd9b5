"""Calls from a task to the driver, through the scheduler's queues.

The task asks and waits for each answer, so one block of a file is in transit at a time, and
neither side needs a port of its own or a shared disk.
"""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import Any
from uuid import uuid4

from distributed import Client, Queue, get_client

PATIENCE_SECONDS = 60


class HungUp(Exception):
    """The driver is gone, or no longer wants this attempt."""


class Line:
    """The task's end. Each attempt at a job has its own."""

    def __init__(self, dispatcher: str) -> None:
        self._requests = Queue(dispatcher, get_client())
        self._answers = Queue(f"{dispatcher}-{uuid4().hex}", get_client())

    def ask(self, method: str, *arguments: Any) -> Any:
        self._requests.put([self._answers.name, method, arguments])
        try:
            refusal, answer = self._answers.get(timeout=PATIENCE_SECONDS)
        except asyncio.TimeoutError:
            refusal = "the batch command no longer answers"
        if refusal:
            raise HungUp(refusal)
        return answer

    def close(self) -> None:
        self._requests.close()
        self._answers.close()


async def answer_calls(
    client: Client, requests: Queue, handle: Callable[[str, str, list[Any]], Any]
) -> None:
    """The driver's end, until None is put. `handle` is awaited with attempt, method, arguments."""
    while request := await requests.get():
        attempt, method, arguments = request
        try:
            reply = [None, await handle(attempt, method, arguments)]
        except (HungUp, OSError, ValueError) as error:
            reply = [str(error) or type(error).__name__, None]
        assert client.scheduler
        with suppress(KeyError):  # The task has given up, and its queue is gone.
            await client.scheduler.queue_put(name=attempt, data=reply)
