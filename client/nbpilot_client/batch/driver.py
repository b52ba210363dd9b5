"""Decides which job starts when, and with how much money."""

import asyncio
import math
from collections import deque
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from functools import partial
from pathlib import Path

from distributed import Client
from exceptiongroup import BaseExceptionGroup, catch
from filelock import FileLock, Timeout
from joblib import cpu_count

from nbpilot_client.batch import standing
from nbpilot_client.batch.attempts import Attempts
from nbpilot_client.batch.budget import Budget
from nbpilot_client.batch.cluster import connected
from nbpilot_client.batch.dispatcher import Dispatcher
from nbpilot_client.batch.jobs import SUMMARY, Job
from nbpilot_client.batch.summary import write_summary
from nbpilot_client.errors import InputError
from nbpilot_client.export.folder import RESULT
from nbpilot_client.files import write_json
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.outcome import result_of
from nbpilot_protocols.backports.asyncio import TaskGroup
from nbpilot_protocols.result import Result, Usage

Listener = Callable[[str, str, str], None]
"""Takes a job's name, a kind of event, and its text. The kinds are `skipped`, `started`,
`restarted`, `activity`, `ended` and, with no name, `note`."""

_LOOK_SECONDS = 2  # How soon a worker that joins gets a job.
_ROUNDING = 1e-9


class Batch:
    def __init__(
        self, jobs: list[Job], out: Path, max_cost: float | None, listener: Listener
    ) -> None:
        self.results: dict[str, Result | None] = {job.name: None for job in jobs}
        self._jobs, self._out, self._tell = jobs, out.absolute(), listener
        self._budget = Budget(math.inf if max_cost is None else max_cost)
        self._held_back: list[tuple[Job, float]] = []  # with what each had left unspent

    async def run(self, scheduler: str | None, workers: int | None) -> int:
        """Gives the number of jobs that were due. Cancelling it stops them, to be resumed."""
        with _locked(self._out):
            due = [job for job in self._jobs if self._is_due(job)]
            self._summarise()
            if not due:
                return 0
            async with connected(scheduler, min(len(due), workers or cpu_count())) as client:
                with catch({OSError: self._give_up}):
                    await self._run_all(client, deque(due), bool(scheduler), workers or math.inf)
                    # One at a time, so that what the others left finishes as many as it can.
                    for job, unspent in list(self._held_back):
                        if self._budget.left > unspent + _ROUNDING:
                            await self._run_all(client, deque([job]), bool(scheduler), 1)
        return len(due)

    def _give_up(self, errors: BaseExceptionGroup[OSError]) -> None:
        """The scheduler is gone, or the disk is full."""
        self._tell("", "note", f"The batch cannot go on: {errors.exceptions[0]}")

    def _is_due(self, job: Job) -> bool:
        folder = self._out / job.name
        try:
            ledger = standing.ledger_in(folder)
        except InputError as error:
            raise InputError(f"{job.place}: {error}") from None
        self._budget.settle(job.name, ledger.run.spent.cost_usd if ledger else 0)
        if ledger:
            standing.require_same(job, ledger.started, folder)
            if standing.is_done(ledger, folder):
                self.results[job.name] = result = result_of(ledger, folder)
                self._tell(job.name, "skipped", result.status)
        return self.results[job.name] is None

    async def _run_all(
        self, client: Client, waiting: deque[Job], is_shipped: bool, most: float
    ) -> None:
        """No more jobs are out than can run, so that none holds money while it waits."""
        running: set[asyncio.Task[None]] = set()
        had_threads = True
        async with TaskGroup() as group:
            while waiting or running:
                threads = await _threads(client)
                if had_threads and not threads:
                    self._tell("", "note", "The cluster has no workers; waiting for one.")
                had_threads = bool(threads)
                room = int(min(most, threads, len(waiting) + len(running))) - len(running)
                for sharers in range(room, 0, -1):
                    job = waiting.popleft()
                    limit = self._limit(job, sharers)
                    running.add(group.create_task(self._run_one(client, job, limit, is_shipped)))
                if running:
                    _, running = await asyncio.wait(
                        running, timeout=_LOOK_SECONDS, return_when=asyncio.FIRST_COMPLETED
                    )
                else:
                    await asyncio.sleep(_LOOK_SECONDS)

    def _limit(self, job: Job, sharers: int) -> float:
        options = job.run.options
        if options.engine == "builtin" or job.run.specs:  # It costs nothing.
            return options.max_cost
        return self._budget.grant(job.name, options.max_cost, sharers)

    async def _run_one(self, client: Client, job: Job, limit: float, is_shipped: bool) -> None:
        dispatcher = Dispatcher(job, self._out / job.name, is_shipped)
        attempts = Attempts(client, dispatcher, limit, partial(self._tell, job.name))
        said, before = None, self._ledger(job)
        try:
            async with dispatcher.prepared(partial(self._tell, job.name, "activity")):
                said = await attempts.run(job.name)
        except InputError as error:
            said = str(error)
        finally:
            self.results[job.name] = result = self._result(
                job, before.length if before else 0, said
            )
            self._budget.settle(job.name, result.usage.cost_usd)
            self._summarise()
            self._tell(job.name, "ended", result.status)
        was_limited = limit < job.run.options.max_cost - _ROUNDING
        if result.status == "paused" and was_limited and not job.arguments.get("max_steps"):
            self._held_back.append((job, limit - result.usage.cost_usd))

    def _ledger(self, job: Job) -> Ledger | None:
        with suppress(InputError):  # Damage, which the job's own message describes.
            return standing.ledger_in(self._out / job.name)
        return None

    def _result(self, job: Job, earlier_records: int, said: str | None) -> Result:
        """`said` is None if the batch was stopped."""
        folder, ledger = self._out / job.name, self._ledger(job)
        is_news = ledger and (ledger.length > earlier_records or ledger.is_finished)
        if ledger and is_news and ledger.ended and (folder / RESULT).exists():
            result = result_of(ledger, folder)
            # A worker's copy names the folder that it had there.
            write_json(folder / RESULT, result.model_dump(mode="json"))
            return result
        return Result(
            status="cancelled" if said is None else "failed",
            engine=ledger.started.engine if ledger else "",
            usage=ledger.run.spent if ledger else Usage(),
            message=(said or "").removeprefix("nbpilot: "),
            folder=str(folder),
        )

    def _summarise(self) -> None:
        write_summary(self._out / SUMMARY, self.results)


async def _threads(client: Client) -> int:
    threads: dict[str, int] = await client.nthreads()
    return sum(threads.values())


def _locked(out: Path) -> AbstractContextManager[object]:
    try:
        out.mkdir(parents=True, exist_ok=True)
        return FileLock(out / ".batch.lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"another batch is working in {out}") from None
    except OSError as error:
        raise InputError(f"--out: cannot write in {out}: {error.strerror}") from None
