"""The driver's side of one job: it gives each attempt its orders, and takes in its files."""

from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import ExitStack, asynccontextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock

from nbpilot_client.batch.jobs import Job, flag_values
from nbpilot_client.batch.line import HungUp
from nbpilot_client.batch.mirror import Original
from nbpilot_client.batch.work import Orders
from nbpilot_client.export.folder import LOCK, RunFolder, as_typed
from nbpilot_client.given import wanted
from nbpilot_client.kernels.reserved import INPUTS
from nbpilot_client.runner import inputs, placement

_FLAGS_OF_RESUME = (
    *("max_cost", "server", "kernel", "jupyter_url", "backend_url"),
    *("sandbox", "memory_limit", "cell_timeout"),
)
_FILE_CALLS = ("read", "write", "remove", "extend_journal")
_LOCK_SECONDS = 10


class Dispatcher:
    """With `is_shipped`, workers cannot see `folder`, and work on a copy."""

    def __init__(self, job: Job, folder: Path, is_shipped: bool) -> None:
        self._job, self._folder, self._is_shipped = job, folder, is_shipped
        self._held = ExitStack()
        self._original: Original | None = None
        self._data: list[str] = []

    @asynccontextmanager
    async def prepared(self, tell: inputs.Tell) -> AsyncIterator[None]:
        """The driver takes the snapshots of databases, so that no worker needs a password."""
        job, folder = self._job, self._folder
        with placement.made(folder):
            if not placement.holds_run(folder):
                placement.require_unused(folder)
                placed = await inputs.gather(job.data, folder, wanted(job.run), tell)
                self._data = [f"{INPUTS}/{file.copy.name}" for file in placed]
            yield

    def orders(self, max_cost: float, neighbours: int) -> Orders:
        """Starts the job, or resumes whatever an earlier attempt left."""
        job, folder = self._job, self._folder
        self.close()
        _await_release(folder)
        arguments = job.arguments | {"max_cost": max_cost}
        if resumes := placement.holds_run(folder):
            arguments = {name: arguments[name] for name in _FLAGS_OF_RESUME if name in arguments}
        orders = Orders(
            command=["resume" if resumes else "run", "--no-interactive", *_flags(arguments)],
            problem=None if resumes else job.run.problem,
            specs=[spec.wire() for spec in job.run.specs],
            data=self._data,
            folder=str(folder),
            shown=as_typed(folder),
            knowledge=str(job.knowledge) if job.knowledge else None,
            files=None,
            neighbours=neighbours,
        )
        if self._is_shipped:
            self._held.enter_context(RunFolder(folder))
            self._original = Original(folder, job.knowledge)
            self._held.callback(self._original.close)
            orders["files"], orders["folder"] = list(self._original.offered), "run"
            orders["knowledge"] = orders["knowledge"] and "knowledge"
        return orders

    def file_call(self, method: str) -> Callable[..., Any]:
        if self._original is None or method not in _FILE_CALLS:
            raise HungUp(f"unexpected call {method!r}; is nbpilot the same version everywhere?")
        call: Callable[..., Any] = getattr(self._original, method)
        return call

    def close(self) -> None:
        self._held.close()


def _await_release(folder: Path) -> None:
    """A run that was just cancelled may still be saving."""
    with FileLock(folder / LOCK, timeout=_LOCK_SECONDS):
        pass


def _flags(arguments: dict[str, Any]) -> Iterator[str]:
    for name, value in arguments.items():
        flag = name.replace("_", "-")
        if name == "sandbox":
            yield f"--{flag}" if value else f"--no-{flag}"
        else:
            yield from (f"--{flag}={one}" for one in flag_values(value))
