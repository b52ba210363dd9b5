"""The folder of runs: finds them, starts them, and caps how many work at once."""

import asyncio
import shutil
from contextlib import AsyncExitStack, suppress
from datetime import datetime, timezone
from pathlib import Path

import orjson
from starlette.exceptions import HTTPException

from nbpilot_client import service
from nbpilot_client.arguments import new_setup
from nbpilot_client.errors import InputError, Stopped
from nbpilot_client.export.folder import RESULT
from nbpilot_client.kernels.reserved import INPUTS
from nbpilot_client.runner.connections import connect_server, sharing_notice
from nbpilot_client.runner.placement import default_folder, holds_run
from nbpilot_client.settings import load_settings
from nbpilot_client.store import journal
from nbpilot_client.studio.bodies import NewSession
from nbpilot_client.studio.job import Job, Work
from nbpilot_client.studio.messages import Json
from nbpilot_client.studio.run import OpenRun, raise_fault
from nbpilot_client.studio.uploads import Upload, save
from nbpilot_protocols.request import EngineName

MAX_AT_WORK = 4
MAX_KEPT_OPEN = 12


class Runs:
    def __init__(self, root: Path, engine: EngineName, max_at_work: int = MAX_AT_WORK) -> None:
        self.root, self.engine, self._max_at_work = root.resolve(), engine, max_at_work
        self._open: dict[str, OpenRun] = {}  # the most recently used is last
        self._jobs: list[Job] = []
        self._listed: dict[str, tuple[int, Json]] = {}  # each with its journal's time of change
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
        """The most recently changed first."""
        ids = [path.name for path in self.root.glob("*") if self._holds(path.name)]
        return sorted(map(self._entry, ids), key=lambda entry: entry["updated"], reverse=True)

    async def start(self, asked: NewSession, uploads: list[Upload]) -> OpenRun:
        """Returns once the run has begun. If it cannot begin, nothing is left behind."""
        problem, arguments = asked.problem, asked.arguments() | {"engine": self.engine}
        folder = default_folder(service.check(problem, [], arguments), self.root)
        self._require_room()
        folder.mkdir(parents=True)  # before any await, so that no other request takes the name
        arguments["out"] = folder
        try:
            paths = await asyncio.to_thread(save, uploads, folder / INPUTS)
            job = self._launch(lambda session: service.start(session, problem, paths, arguments))
            self._open[folder.name] = OpenRun(folder, self._launch, job)
            await job.until(lambda: job.ledger)
            raise_fault(job)
        finally:
            if not holds_run(folder):
                shutil.rmtree(folder, ignore_errors=True)
        return self.get(folder.name)

    async def planner(self) -> Json:
        """Who would plan a new run and what they would be sent, or why nobody can."""
        try:
            settings = load_settings()
            async with AsyncExitStack() as stack:
                server = await connect_server(stack, new_setup({}, settings), self.engine, settings)
        except (InputError, Stopped) as error:
            return {"engine": None, "notice": str(error)}
        return {"engine": server.engine, "notice": sharing_notice(server, "samples")}

    async def close(self) -> None:
        """Every run at work is saved, and its kernel stopped."""
        self._is_closed = True
        await asyncio.gather(*(job.stop() for job in self._jobs))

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
            detail = f"the studio runs at most {self._max_at_work} at once; pause or stop one first"
            raise HTTPException(429, detail, {"Retry-After": "10"})

    def _entry(self, id: str) -> Json:
        path = self.root / id / journal.FILE
        changed, known = path.stat().st_mtime_ns, self._listed.get(id)
        if known and known[0] == changed and known[1]["status"] != "active":
            return known[1]
        updated = datetime.fromtimestamp(changed / 1e9, timezone.utc).isoformat(
            timespec="milliseconds"
        )
        entry = {"session_id": id, "problem": id, "status": "damaged", "updated": updated}
        with suppress(InputError, OSError, ValueError, LookupError, TypeError):
            with path.open("rb") as file:
                entry["problem"] = orjson.loads(file.readline())["run"]["problem"][:200] or id
            entry["status"] = self._status(id)
        self._listed[id] = changed, entry
        return entry

    def _status(self, id: str) -> str:
        # Reading whole journals would make a long list slow, and most runs have finished.
        if id not in self._open:
            with suppress(OSError, ValueError):
                status: str = orjson.loads((self.root / id / RESULT).read_bytes())["status"]
                if status in ("completed", "goal_not_met", "failed"):
                    return status
        return self.get(id).standing().status
