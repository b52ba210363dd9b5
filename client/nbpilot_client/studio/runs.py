"""The folder of runs: finds them, starts them, and caps how many work at once."""

import asyncio
import shutil
from collections.abc import Callable, Coroutine
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Any

from starlette.exceptions import HTTPException

from nbpilot_client import service
from nbpilot_client.arguments import new_setup
from nbpilot_client.errors import InputError, Stopped
from nbpilot_client.kernels.reserved import INPUTS
from nbpilot_client.runner.connections import connect_server, sharing_notice
from nbpilot_client.runner.placement import default_folder, holds_run
from nbpilot_client.runner.session import Session
from nbpilot_client.settings import load_settings
from nbpilot_client.store import journal
from nbpilot_client.studio.bodies import NewSession
from nbpilot_client.studio.job import Job, Work
from nbpilot_client.studio.listing import Listing, name_of, rename
from nbpilot_client.studio.messages import Json
from nbpilot_client.studio.run import OpenRun, is_locked, raise_fault
from nbpilot_client.studio.uploads import Upload, save
from nbpilot_client.studio.wording import on_the_page
from nbpilot_protocols.request import EngineName

MAX_AT_WORK = 4
MAX_KEPT_OPEN = 12

_WorkOnFiles = Callable[[Session, list[Path]], Coroutine[Any, Any, object]]


class Runs:
    def __init__(self, root: Path, engine: EngineName, max_at_work: int = MAX_AT_WORK) -> None:
        self.root, self.engine, self._max_at_work = root.resolve(), engine, max_at_work
        self._open: dict[str, OpenRun] = {}  # the most recently used is last
        self._jobs: list[Job] = []
        self._listing = Listing(lambda id: self.get(id).standing().status)
        self._is_closed = False

    def get(self, id: str) -> OpenRun:
        if not self._holds(id):
            raise HTTPException(404, f"there is no run {id[:100]!r}")
        run = self._open.pop(id) if id in self._open else OpenRun(self.root / id, self._launch)
        self._open[id] = run
        for name in [name for name, other in self._open.items() if not other.job][:-MAX_KEPT_OPEN]:
            del self._open[name]
        return run

    def listing(self) -> list[Json]:
        return self._listing.of([path for path in self.root.glob("*") if self._holds(path.name)])

    async def start(self, asked: NewSession, uploads: list[Upload]) -> OpenRun:
        problem, arguments = asked.problem, asked.arguments() | {"engine": self.engine}
        folder = default_folder(service.check(problem, [], arguments), self.root)
        arguments["out"] = folder
        return await self._begin(
            folder,
            uploads,
            lambda session, paths: service.start(session, problem, paths, arguments),
        )

    async def rerun(self, first: OpenRun, asked: NewSession, uploads: list[Upload]) -> OpenRun:
        folder = default_folder(first.transcript.ledger.run, self.root)
        arguments = asked.arguments() | {"interactive": None}
        run = await self._begin(
            folder,
            uploads,
            lambda s, paths: service.rerun(s, first.folder, paths, folder, arguments),
        )
        if name := name_of(first.folder):
            rename(folder, name)
        return run

    async def delete(self, id: str) -> None:
        run = self.get(id)
        if job := run.job:
            await job.stop()
        if run.job or is_locked(run.folder):
            raise HTTPException(409, "another process is working on this run; stop that first")
        with suppress(FileNotFoundError):
            (run.folder / journal.FILE).unlink()  # first, so that no request finds half a run
        self._open.pop(id, None)
        await asyncio.to_thread(shutil.rmtree, run.folder)

    async def planner(self) -> Json:
        """Who would plan a new run and what they would be sent, or why nobody can."""
        try:
            settings = load_settings()
            async with AsyncExitStack() as stack:
                server = await connect_server(stack, new_setup({}, settings), self.engine, settings)
        except (InputError, Stopped) as error:
            return {"engine": None, "notice": str(error)}
        notice = sharing_notice(server, "samples")
        return {"engine": server.engine, "notice": notice and on_the_page(notice)}

    async def close(self) -> None:
        """Every run at work is saved, and its kernel stopped."""
        self._is_closed = True
        await asyncio.gather(*(job.stop() for job in self._jobs))

    async def _begin(self, folder: Path, uploads: list[Upload], work: _WorkOnFiles) -> OpenRun:
        """Returns once the run has begun. If it cannot begin, nothing is left behind."""
        self._require_room()
        folder.mkdir(parents=True)  # before any await, so that no other request takes the name
        try:
            paths = await asyncio.to_thread(save, uploads, folder / INPUTS)
            job = self._launch(lambda session: work(session, paths))
            self._open[folder.name] = OpenRun(folder, self._launch, job)
            await job.until(lambda: job.ledger)
            raise_fault(job)
        finally:
            if not holds_run(folder):
                shutil.rmtree(folder, ignore_errors=True)
        return self.get(folder.name)

    def _holds(self, id: str) -> bool:
        path = self.root / id
        with suppress(OSError, RuntimeError):  # a name too long, or links in a loop
            is_ours = id.isprintable() and path.name == id and path.resolve().parent == self.root
            return is_ours and holds_run(path)
        return False

    def _launch(self, work: Work) -> Job:
        self._require_room()
        self._jobs.append(job := Job(work))
        return job

    def _require_room(self) -> None:
        if self._is_closed:
            raise HTTPException(503, "the studio is shutting down")
        self._jobs = [job for job in self._jobs if not job.task.done()]
        if len(self._jobs) >= self._max_at_work:
            detail = (
                f"the studio runs at most {self._max_at_work} at once; pause or cancel one first"
            )
            raise HTTPException(429, detail, {"Retry-After": "10"})
