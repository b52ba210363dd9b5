"""The backend's notebooks: a folder each, and a kernel while it is in use."""

import asyncio
import re
import shutil
import time
from pathlib import Path

from starlette.exceptions import HTTPException

from nbpilot_client.backend.execution import Execution
from nbpilot_client.errors import InputError
from nbpilot_client.kernels.kernel import KernelDied
from nbpilot_client.kernels.local import LocalKernel

MAX_WAITING = 32
_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]{0,63}")
_RETRY = {"Retry-After": "5"}


class Notebook:
    def __init__(self, folder: Path, is_temporary: bool, memory_limit: int | None) -> None:
        self.folder, self._is_temporary = folder, is_temporary
        self.last: Execution | None = None
        self._kernel = LocalKernel(folder, memory_limit=memory_limit)
        self._is_alive = self._is_closed = False
        self._turn = asyncio.Lock()
        self._work: set[asyncio.Task[None]] = set()
        self._used = time.monotonic()

    @property
    def idle_seconds(self) -> float:
        return 0 if self._work or self._turn.locked() else time.monotonic() - self._used

    def touch(self) -> None:
        self._used = time.monotonic()

    def submit(
        self, code: str, execution: Execution, *, silent: bool, may_start: bool
    ) -> asyncio.Task[None]:
        """Code runs in the order in which it came."""
        if len(self._work) > MAX_WAITING:
            raise HTTPException(429, f"{MAX_WAITING} executions are waiting already", _RETRY)

        def finish(task: asyncio.Task[None]) -> None:
            self._work.discard(task)
            self.touch()
            error = "the kernel was stopped" if task.cancelled() else task.exception()
            if error is None or isinstance(error, KernelDied):
                execution.end(error)
            else:
                execution.end(KernelDied(str(error)))

        task = asyncio.create_task(self._run(code, execution, silent, may_start))
        self._work.add(task)
        task.add_done_callback(finish)
        return task

    async def cancel(self) -> bool:
        if not (self._work and self.last and self._is_alive):
            return False
        self.last.is_cancelled = True
        await self._kernel.interrupt()
        return True

    async def restart(self) -> None:
        await self._abandon_work()
        async with self._turn:
            await self._revive()

    async def close(self) -> None:
        self._is_closed = True
        await self._abandon_work()
        async with self._turn:
            await self._kernel.close()
        if self._is_temporary:
            await asyncio.to_thread(shutil.rmtree, self.folder, ignore_errors=True)

    async def _run(self, code: str, execution: Execution, silent: bool, may_start: bool) -> None:
        async with self._turn:
            self.last = execution
            if may_start and not self._is_alive:
                await self._revive()
            try:
                await self._kernel.execute(code, execution, silent=silent)
            except KernelDied:
                self._is_alive = False
                raise

    async def _revive(self) -> None:
        if self._is_closed:
            raise InputError("the notebook was shut down")
        self._is_alive = False
        self.folder.mkdir(exist_ok=True)
        await self._kernel.restart()
        self._is_alive = True
        self.touch()

    async def _abandon_work(self) -> None:
        for task in self._work:
            task.cancel()
        await asyncio.gather(*self._work, return_exceptions=True)


class Notebooks:
    def __init__(self, root: Path, max_kernels: int, memory_limit: int | None) -> None:
        self._root, self._max_kernels, self._memory_limit = root, max_kernels, memory_limit
        self._open: dict[str, Notebook] = {}

    def __len__(self) -> int:
        return len(self._open)

    def exists(self, id: str) -> bool:
        path = self._root / id
        return bool(_ID.fullmatch(id)) and path.is_dir() and not path.is_symlink()

    def folder(self, id: str) -> Path:
        if not self.exists(id):
            raise HTTPException(404, "Notebook not found")
        self.find(id)
        return self._root / id

    def find(self, id: str) -> Notebook | None:
        if notebook := self._open.get(id):
            notebook.touch()
        return notebook

    def get(self, id: str) -> Notebook:
        if notebook := self.find(id):
            return notebook
        raise HTTPException(404, "Notebook not found: it was shut down, or idle for too long")

    def open(self, id: str, *, is_temporary: bool = False) -> Notebook:
        if notebook := self.find(id):
            return notebook
        if not _ID.fullmatch(id) or (self._root / id).is_symlink():
            raise HTTPException(422, "a notebook_id has up to 64 letters, digits, - and _")
        if len(self._open) >= self._max_kernels:
            raise HTTPException(429, f"all {self._max_kernels} kernels are in use", _RETRY)
        (self._root / id).mkdir(parents=True, exist_ok=True)
        self._open[id] = Notebook(self._root / id, is_temporary, self._memory_limit)
        return self._open[id]

    async def close(self, id: str) -> bool:
        if notebook := self._open.pop(id, None):
            await notebook.close()
        return notebook is not None

    async def close_idle(self, seconds: float) -> None:
        for id, notebook in list(self._open.items()):
            if notebook.idle_seconds > seconds:
                await self.close(id)

    async def close_all(self) -> None:
        await asyncio.gather(*map(self.close, list(self._open)), return_exceptions=True)
