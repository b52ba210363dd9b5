"""The task that a worker runs for one job."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, TypedDict

from distributed import get_worker

from nbpilot_client.batch.line import HungUp, Line
from nbpilot_client.batch.mirror import Sender, fetch
from nbpilot_client.export.folder import SHOWN_AS
from nbpilot_client.files import write_json

REPORT_SECONDS = 1
_GRACE_SECONDS = 20
# As `python -m`, but with no module of the current folder.
_CHILD = (
    "import sys; del sys.path[0]; import runpy; "
    "runpy.run_module('nbpilot_client.cli.child', run_name='__main__')"
)
_THREAD_LIMITS = (
    *("LOKY_MAX_CPU_COUNT", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"),
    *("VECLIB_MAXIMUM_THREADS", "NUMEXPR_NUM_THREADS", "POLARS_MAX_THREADS"),
)


class Orders(TypedDict):
    command: list[str]
    """`run` or `resume`, and the flags that hold no path."""
    problem: str | None
    """None to resume."""
    specs: list[dict[str, Any]]
    data: list[str]
    """Relative to the run folder."""
    folder: str
    shown: str
    """The folder, as the user knows it."""
    knowledge: str | None
    files: list[str] | None
    """What to fetch, if the worker cannot see `folder` and `knowledge`: they are then relative."""
    neighbours: int
    """How many jobs may run on the worker's machine at once."""


def work(dispatcher: str) -> tuple[int, str]:
    """The command's exit code, and the last line that it said."""
    with (
        closing(Line(dispatcher)) as line,
        tempfile.TemporaryDirectory(prefix="nbpilot-job-") as name,
    ):
        scratch = Path(name)
        try:
            orders: Orders = line.ask("begin", get_worker().address)
            sender = None
            if orders["files"] is not None:
                fetch(line, orders["files"], scratch)
                sender = Sender(line, scratch / orders["folder"])

            def report(activity: str) -> bool:
                if sender:
                    sender.send_changes()
                return bool(line.ask("report", activity))

            return _supervise(orders, scratch, report)
        except HungUp as reason:
            return 1, str(reason)


def _supervise(orders: Orders, scratch: Path, report: Callable[[str], bool]) -> tuple[int, str]:
    """`report` tells whether to go on."""
    log = scratch / "log"
    threads = dict.fromkeys(_THREAD_LIMITS, str(_cores(orders["neighbours"])))
    with log.open("wb") as said:
        child = subprocess.Popen(
            [sys.executable, "-c", _CHILD, *_command(orders, scratch)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=said,
            env=os.environ | threads | {SHOWN_AS: orders["shown"]},
            start_new_session=True,  # Ctrl-C is the driver's to act on.
        )
    try:
        while not _ends_within(child, REPORT_SECONDS) and report(_last_line(log)):
            pass
    finally:
        assert child.stdin
        child.stdin.close()
        if not _ends_within(child, _GRACE_SECONDS):
            child.kill()
    code = child.wait()
    report(_last_line(log))
    return code, _last_line(log)


def _command(orders: Orders, scratch: Path) -> list[str]:
    folder = scratch / orders["folder"]  # An absolute path stays as it is.
    if orders["problem"] is None:
        return [*orders["command"], str(folder)]
    paths = [f"--out={folder}", *(f"--data={folder / name}" for name in orders["data"])]
    if orders["specs"]:
        write_json(scratch / "specs.json", orders["specs"])
        paths.append(f"--spec={scratch / 'specs.json'}")
    if orders["knowledge"]:
        paths.append(f"--knowledge={scratch / orders['knowledge']}")
    return [*orders["command"], *paths, "--", orders["problem"]]


def _cores(neighbours: int) -> int:
    from joblib import cpu_count

    return max(1, int(cpu_count()) // neighbours)


def _ends_within(child: subprocess.Popen[bytes], seconds: float) -> bool:
    with suppress(subprocess.TimeoutExpired):
        child.wait(seconds)
    return child.returncode is not None


def _last_line(log: Path) -> str:
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - 2000))
        return file.read().decode(errors="replace").strip().rpartition("\n")[2].strip()
