"""A model in a process of its own: in the sandbox, or in the Python of the kernel that made it.

A model that confined code made is no safer than that code, so nothing of it is unpickled here.
"""

import json
import pickle
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

import pandas as pd

from nbpilot_client.errors import InputError
from nbpilot_client.kernels import sandbox
from nbpilot_client.kernels.environment import environment
from nbpilot_client.kernels.resident import source


class ModelProcess:
    def __init__(self, process: subprocess.Popen[bytes], log: IO[bytes]) -> None:
        self._process, self._log = process, log

    def answer(self, order: str, arguments: dict[str, Any]) -> Any:
        assert self._process.stdin and self._process.stdout
        given = {
            name: [*map(_plain, each.items())] if isinstance(each, pd.DataFrame) else each
            for name, each in arguments.items()
        }
        with suppress(OSError):  # it has ended, which the reply will show
            pickle.dump((order, given), self._process.stdin, protocol=4)
            self._process.stdin.flush()
        try:
            return json.loads(self._process.stdout.readline())
        except ValueError:
            raise InputError(f"the model's process ended with {self._end()}") from None

    def _end(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(5)
        self._log.seek(max(0, self._log.seek(0, 2) - 300))
        last_line = self._log.read().decode(errors="replace").strip().rpartition("\n")[2]
        return f"code {self._process.returncode}: {last_line!r}"


@contextmanager
def model_process(
    python: str, model_file: Path, confined_to: Path | None
) -> Iterator[ModelProcess]:
    with (
        tempfile.TemporaryDirectory(prefix="nbpilot-predict-") as home,
        tempfile.TemporaryFile("a+b") as log,
    ):
        script = Path(home, "model.py")
        script.write_text(source("model_source.py"), encoding="utf-8")
        argv = [python, str(script), str(model_file.resolve())]
        if confined_to:
            argv = sandbox.wrap(argv, confined_to, readable=[script], home=Path(home))
        pipe = subprocess.PIPE
        process = subprocess.Popen(argv, stdin=pipe, stdout=pipe, stderr=log, env=environment())
        try:
            yield ModelProcess(process, log)
        finally:
            process.kill()
            process.communicate()


def _plain(named: tuple[Any, pd.Series]) -> tuple[Any, str, list[Any], bytes]:
    """What any Python unpickles, with or without this release of pandas."""
    name, column = named
    positions, found = column.factorize(use_na_sentinel=False)
    distinct = pd.Series(found)
    values = distinct.astype("string") if column.dtype.kind in "mM" else distinct
    plain = values.astype(object).where(distinct.notna(), float("nan")).tolist()
    return name, str(column.dtype), plain, positions.astype("int32").tobytes()
