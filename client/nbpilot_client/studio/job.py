"""A spell of the studio's own work on one run. It is that run's listener and its pilot."""

import asyncio
import logging
from collections.abc import Callable, Coroutine
from dataclasses import dataclass
from typing import Any

from nbpilot_client.errors import InputError
from nbpilot_client.kernels.outputs import Outputs
from nbpilot_client.runner.decisions import Decision, Look
from nbpilot_client.runner.events import Event
from nbpilot_client.runner.session import Session
from nbpilot_client.store import records as r
from nbpilot_client.store.cells import Cell
from nbpilot_client.store.ledger import Ledger
from nbpilot_protocols.conversation import ToolResult

Work = Callable[[Session], Coroutine[Any, Any, object]]

UNEXPECTED = "The studio met an unexpected error; its terminal has the details."

log = logging.getLogger(__name__)


@dataclass
class _Glance:
    name: str
    seen: str | None = None


class Job:
    def __init__(self, work: Work) -> None:
        self.decision: Decision | None = None
        self.outcome: object = None
        self.fault = ""
        self.tools: list[ToolResult] = []
        # What the journal does not hold: the cell that is running, and passing notes.
        self.running: Cell | None = None
        self.outputs = Outputs()
        self.note = ""
        self.changes = 0
        self._was_under_way = self._is_stopped = False
        self._inbox: asyncio.Queue[r.Decided | _Glance] = asyncio.Queue()
        self._session = Session(self._hear, self)
        self.task = asyncio.create_task(self._do(work))

    @property
    def ledger(self) -> Ledger | None:
        return self._session.recorder.ledger if self._session.recorder else None

    @property
    def is_closing(self) -> bool:
        """The run has ended, and its kernel is being stopped."""
        has_ended = self._was_under_way and self.ledger and self.ledger.ended
        return bool(has_ended or self._is_stopped)

    async def decide(self, decision: Decision, ledger: Ledger, look: Look) -> r.Decided:
        self.decision, self.running = decision, None
        try:
            # Looks happen here, in turn, since the kernel serves one caller at a time.
            while isinstance(request := await self._inbox.get(), _Glance):
                request.seen = await look(request.name)
            return request
        finally:
            self.decision = None

    def choose(self, choice: r.Decided) -> None:
        self.decision = None  # at once, so that a second click is refused
        self._inbox.put_nowait(choice)

    async def look(self, name: str) -> str | None:
        self._inbox.put_nowait(glance := _Glance(name))
        await self.until(lambda: glance.seen is not None)
        return glance.seen

    def step_in(self) -> None:
        """From the next decision on, the user is asked. The kernel stays as it is."""
        recorder = self._session.recorder
        assert recorder
        recorder.record(r.Resumed(setup=recorder.ledger.setup.replace(interactive=True)))

    async def until(self, condition: Callable[[], object]) -> None:
        """Waits for the condition, or for the end of the work."""
        while not self.task.done() and not condition():
            await asyncio.wait([self.task], timeout=0.02)

    async def stop(self) -> None:
        if not self.is_closing:  # cancelling would cut the clean-up short
            self._is_stopped = True
            self.task.cancel()
        await asyncio.wait([self.task])

    async def _do(self, work: Work) -> None:
        try:
            self.outcome = await work(self._session)
        except InputError as error:
            self.fault = str(error)
        except Exception:
            log.exception("A run stopped on an unexpected error")
            self.fault = UNEXPECTED

    def _hear(self, event: Event) -> None:
        self.changes += 1
        self._was_under_way |= bool(self.ledger and not self.ledger.ended)
        self.note = event.text if event.kind == "note" else ""
        if event.kind == "running":
            self.running, self.outputs = event.cell, Outputs()
        elif event.output:
            self.outputs.receive(event.output["output_type"], event.output)
        elif event.tool:
            self.tools.append(event.tool)
