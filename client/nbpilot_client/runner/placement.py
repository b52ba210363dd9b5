"""Finds and makes the folder of a new run."""

import re
import shlex
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import count
from pathlib import Path

from nbpilot_client.errors import InputError
from nbpilot_client.export import gitignore
from nbpilot_client.export.folder import REQUIREMENTS
from nbpilot_client.kernels import reserved
from nbpilot_client.store import journal
from nbpilot_protocols.request import Run
from nbpilot_protocols.result import MODEL_FILE, RESULTS_FOLDER


def default_folder(run: Run, parent: Path = Path("runs")) -> Path:
    subject = run.problem or " ".join(spec.kind for spec in run.specs)
    words = "-".join(re.findall(r"[a-z0-9]+", subject.lower())[:4])[:40]
    stem = f"{datetime.now():%Y%m%d-%H%M%S}-{words}".rstrip("-")
    names = (stem if number == 1 else f"{stem}-{number}" for number in count(1))
    return next(parent / name for name in names if not (parent / name).exists())


def require_unused(path: Path) -> None:
    if path.exists() and not path.is_dir():
        raise InputError(f"--out: {path} is a file, not a folder")
    if holds_run(path):
        raise InputError(
            f"--out: {path} already holds a run. Choose another folder, "
            f"or go on with that run: nbpilot resume {shlex.quote(str(path))}"
        )
    tables = [str(table.relative_to(path)) for table in path.glob(f"{RESULTS_FOLDER}/*.csv")]
    for name in (*reserved.WRITTEN_FILES, REQUIREMENTS, MODEL_FILE, *tables):
        if (path / name).exists():
            raise InputError(f"--out: {path} already has a {name}, which the run would overwrite")


def holds_run(path: Path) -> bool:
    with suppress(OSError), (path / journal.FILE).open("rb") as file:
        return file.readline().endswith(b"\n")
    return False


@contextmanager
def made(path: Path) -> Iterator[None]:
    """Makes the folder. If no run begins in it, whatever was put there is removed again."""
    missing = [folder for folder in (path, *path.parents) if not folder.exists()]
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"--out: cannot make {path}: {error.strerror}") from None
    before = _ours_in(path)
    try:
        with suppress(OSError):  # taking the lock then says that the folder cannot be written in
            gitignore.keep_data_out(path)  # before any data, in case of a kill
        yield
    finally:
        if not holds_run(path):
            for item in [*sorted(_ours_in(path) - before, reverse=True), *missing]:
                with suppress(OSError):
                    item.rmdir() if item.is_dir() else item.unlink()


def _ours_in(path: Path) -> set[Path]:
    listed = {path / name for name in (*reserved.NAMES, gitignore.FILE)}
    return {*filter(Path.exists, listed), *path.glob(f"{reserved.INPUTS}/*")}
