"""Runs inside a remote kernel, and is its side of moving files. It is sent as text, so it may
import only the standard library and IPython, and must suit Python 3.8."""

from __future__ import annotations

import base64
import hashlib
import json
import linecache
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

PARCEL = ".nbpilot-parcel"
MAX_LISTED = 1000


class Folder:
    """The kernel's folder as it was at first, wherever a cell may have gone since."""

    def __init__(self) -> None:
        self._root = self._start = Path.cwd()
        self._known: dict[str, list[int]] = {}  # what the client has, or does not want
        self._client = ""

    def enter(self, name: str, secrets: list[str]) -> None:
        """Moves into a folder of the run's own, and forgets the server's tokens."""
        for variable in [v for v in os.environ if v.startswith(tuple(secrets))]:
            del os.environ[variable]
        parent = self._start if os.access(self._start, os.W_OK) else Path(tempfile.gettempdir())
        self._root = parent / name
        self._root.mkdir(mode=0o700, exist_ok=True)
        os.chdir(self._root)

    def leave(self) -> None:
        os.chdir(self._start)
        if self._root != self._start:
            shutil.rmtree(self._root, ignore_errors=True)

    def begin(self, client: str, ignore_existing: bool) -> None:
        if client != self._client:
            self._client = client
            self._known = dict(self._walk(self._root)) if ignore_existing else {}

    def digest(self, name: str) -> str | None:
        if not (self._root / name).is_file():
            return None
        total = hashlib.sha256()
        with (self._root / name).open("rb") as file:
            for block in iter(lambda: file.read(2**20), b""):
                total.update(block)
        return total.hexdigest()

    def write(self, offset: int, encoded: str) -> None:
        self._write(offset, base64.b64decode(encoded))

    def unpack(self, name: str) -> None:
        """Saves what came in the same message as this call."""
        enclosure = _shell().get_parent()["content"]["enclosure"]
        (self._root / name).write_bytes(base64.b64decode(enclosure))

    def write_parcel(self, offset: int) -> bool:
        """Takes a piece that was uploaded, if it came to this folder."""
        parcel = self._root / PARCEL
        if not parcel.exists():
            return False
        self._write(offset, parcel.read_bytes())
        parcel.unlink()
        return True

    def keep(self, name: str, digest: str) -> None:
        """Gives what was written its name."""
        if self.digest(self._partial.name) != digest:
            self._partial.unlink()
            raise OSError("it arrived damaged")
        (self._root / name).parent.mkdir(parents=True, exist_ok=True)
        self._partial.replace(self._root / name)
        self._known[name] = _signature((self._root / name).stat())

    def changes(self, settled: dict[str, list[int]]) -> dict[str, list[int]]:
        self._known.update(settled)
        changed = ((n, s) for n, s in self._walk(self._root) if self._known.get(n) != s)
        return dict(islice(changed, MAX_LISTED))

    def read(self, name: str, offset: int, size: int) -> str:
        with (self._root / name).open("rb") as file:
            file.seek(offset)
            return base64.b64encode(file.read(size)).decode()

    @property
    def _partial(self) -> Path:
        return self._root / f".nbpilot-{self._client}"

    def _write(self, offset: int, piece: bytes) -> None:
        with self._partial.open("r+b" if offset else "wb") as file:
            file.seek(offset)
            file.write(piece)

    def _walk(self, folder: Path) -> Iterator[tuple[str, list[int]]]:
        try:
            paths = sorted(folder.iterdir())
        except OSError:
            return
        for path in paths:
            if path.name.startswith(".") or path.name == "__pycache__":
                continue
            try:
                status = path.lstat()
            except OSError:
                continue
            if stat.S_ISDIR(status.st_mode):
                yield from self._walk(path)
            elif stat.S_ISREG(status.st_mode):
                yield path.relative_to(self._root).as_posix(), _signature(status)


def _signature(status: os.stat_result) -> list[int]:
    return [status.st_size, status.st_mtime_ns, status.st_ctime_ns]


def _shell() -> Any:
    from IPython.core.getipython import get_ipython

    return get_ipython()


_folder: Folder = globals().get("_folder") or Folder()  # kept when the module is sent again


def answer(request: str) -> None:
    # IPython keeps the text of all that it ran, which here is the content of whole files.
    linecache.cache.pop(sys._getframe(1).f_code.co_filename, None)
    name, *arguments = json.loads(request)
    reply: dict[str, Any]
    try:
        reply = {"value": getattr(_folder, name)(*arguments)}
    except OSError as error:
        reply = {"error": error.strerror or str(error)}
    # As HTML: a Jupyter server limits the rate of printed text, and a backend drops other forms.
    shell = _shell()
    shell.display_pub.publish({"text/html": json.dumps(reply)})
    getattr(shell.history_manager, "outputs", {}).pop(shell.execution_count, None)
