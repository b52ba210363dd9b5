"""A model in a process of its own: in the sandbox, or in the Python of the kernel that made it.

A model that confined code made is no safer than that code, so nothing of it is unpickled here.
"""

import pickle
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from types import SimpleNamespace
from typing import IO, Any

import pandas as pd
from pydantic import BaseModel, ValidationError

from nbpilot_client.errors import InputError
from nbpilot_client.kernels import sandbox
from nbpilot_client.kernels.environment import environment
from nbpilot_client.kernels.resident import source
from nbpilot_client.predict.rows import ModelFailed, not_loaded


class _Attributes(BaseModel):
    feature_names_in_: list[Any] = []
    classes_: list[Any] = []
    scope: str | None = None
    sums_by: str | None = None


class _Reply(BaseModel):
    error: str | None = None
    versions: dict[str, str] = {}
    attributes: _Attributes = _Attributes()
    has_chances: bool = False
    values: list[Any] = []


class ModelProcess:
    def __init__(self, process: subprocess.Popen[bytes], log: IO[bytes], model_file: Path) -> None:
        self._process, self._log, self._model_file = process, log, model_file

    def versions(self) -> dict[str, str]:
        """Of its Python, and of every library there."""
        return self._ask("environment").versions

    def load(self) -> Any:
        """What stands for the model."""
        try:
            reply = self._ask("load")
        except ModelFailed as cause:
            raise not_loaded(self._model_file, str(cause)) from None
        names = ["predict", *["predict_proba"] * reply.has_chances]
        methods = {name: partial(self._apply, name) for name in names}
        return SimpleNamespace(**reply.attributes.model_dump(exclude_none=True), **methods)

    def _apply(self, method: str, table: pd.DataFrame) -> list[Any]:
        columns = [(name, str(column.dtype), _plain(column)) for name, column in table.items()]
        return [pd.NA if value is None else value for value in self._ask(method, columns).values]

    def _ask(self, method: str, columns: list[Any] | None = None) -> _Reply:
        assert self._process.stdin and self._process.stdout
        with suppress(OSError):  # it has ended, which the reply will show
            self._process.stdin.write(pickle.dumps((method, columns), protocol=4))
            self._process.stdin.flush()
        try:
            reply = _Reply.model_validate_json(self._process.stdout.readline())
        except ValidationError:
            raise InputError(f"the model's process ended with {self._end()}") from None
        if reply.error:
            raise ModelFailed(reply.error)
        return reply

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
            yield ModelProcess(process, log, model_file)
        finally:
            process.kill()
            process.communicate()


def _plain(column: pd.Series) -> list[Any]:
    """Values that any Python unpickles, with or without this release of pandas."""
    values = column.astype("string") if column.dtype.kind in "mM" else column
    return values.astype(object).where(column.notna(), float("nan")).tolist()
