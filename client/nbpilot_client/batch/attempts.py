"""Sees one job through on the cluster, however many workers it takes."""

import asyncio
from collections.abc import Callable
from contextlib import closing, suppress
from typing import Any
from uuid import uuid4

from distributed import Client, KilledWorker, Queue
from distributed.comm.addressing import get_address_host

from nbpilot_client.batch.dispatcher import Dispatcher
from nbpilot_client.batch.line import HungUp, answer_calls
from nbpilot_client.batch.work import work

_TRIES = 3
_STOP_SECONDS = 30


class Attempts:
    """Dask starts the task again if its worker is lost; only the newest attempt is heard."""

    def __init__(
        self,
        client: Client,
        dispatcher: Dispatcher,
        max_cost: float,
        tell: Callable[[str, str], None],
    ) -> None:
        """`tell` takes a kind of event and its text."""
        self._client, self._dispatcher, self._max_cost, self._tell = (
            client,
            dispatcher,
            max_cost,
            tell,
        )
        self._heard: str | None = None
        self._is_stopping = False

    async def run(self, name: str) -> str:
        """The last word on the job. Cancelling it stops the job, and saves it."""
        with closing(await Queue(f"nbpilot-{uuid4().hex}", self._client)) as requests:
            answering = asyncio.create_task(answer_calls(self._client, requests, self._handle))
            working = asyncio.create_task(self._work(name, requests.name))
            try:
                return await asyncio.shield(working)
            except asyncio.CancelledError:
                self._is_stopping = True
                await asyncio.wait([working], timeout=_STOP_SECONDS if self._heard else 0)
                raise
            finally:
                working.cancel()
                with suppress(OSError):  # The scheduler is gone.
                    await requests.put(None)
                await asyncio.wait([answering])
                self._dispatcher.close()
                answering.exception()

    async def _work(self, name: str, dispatcher: str) -> str:
        for _ in range(_TRIES):
            try:
                code, said = await self._client.submit(
                    work, dispatcher, key=f"{name}-{uuid4().hex}"
                )
            except KilledWorker:
                return "Every worker that took this job was lost."
            except Exception as error:
                return f"The cluster could not run it: {type(error).__name__}: {error}"
            if code >= 0 or self._is_stopping:
                return str(said)
        return f"Its process was killed {_TRIES} times, last by signal {-code}."

    async def _handle(self, attempt: str, method: str, arguments: list[Any]) -> Any:
        if method == "begin" and not self._is_stopping:
            self._tell("restarted" if self._heard else "started", "")
            self._heard = attempt
            neighbours = await self._neighbours(*arguments)
            return await asyncio.to_thread(self._dispatcher.orders, self._max_cost, neighbours)
        if attempt != self._heard or (self._is_stopping and method == "read"):
            raise HungUp("the attempt was called off")
        if method == "report":
            self._tell("activity", *arguments)
            return not self._is_stopping
        return await asyncio.to_thread(self._dispatcher.file_call(method), *arguments)

    async def _neighbours(self, worker: str) -> int:
        threads: dict[str, int] = await self._client.nthreads()
        host = get_address_host(worker)
        return max(1, sum(n for other, n in threads.items() if get_address_host(other) == host))
