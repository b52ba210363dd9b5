"""The private folder that holds a local kernel's sockets and connection file."""

import contextlib
import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

PREFIX = "nbpilot-kernel-"
UNCLAIMED_SECONDS = 60  # far more than lies between making a folder and locking it


class Scratch:
    """Locked while in use. So one that a power cut left behind can be told, and swept away."""

    def __init__(self) -> None:
        parent = Path(tempfile.gettempdir())
        if os.name == "posix" and len(os.fsencode(parent.resolve())) > 60:
            parent = Path("/tmp")  # the path of a socket may have about 100 bytes
        _sweep(parent)
        self.path = Path(tempfile.mkdtemp(prefix=PREFIX, dir=parent)).resolve()
        self._held = contextlib.ExitStack()
        with contextlib.suppress(OSError):
            _lock(self.path, self._held)

    def remove(self) -> None:
        shutil.rmtree(self.path, ignore_errors=True)
        self._held.close()


def _sweep(parent: Path) -> None:
    for path in parent.glob(f"{PREFIX}*"):
        with contextlib.suppress(OSError), contextlib.ExitStack() as held:
            if time.time() - path.lstat().st_mtime > UNCLAIMED_SECONDS:
                _lock(path, held)
                shutil.rmtree(path)


def _lock(path: Path, held: contextlib.ExitStack) -> None:
    if sys.platform == "win32":
        raise OSError("a folder cannot be locked")
    import fcntl

    descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    held.callback(os.close, descriptor)
    fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
