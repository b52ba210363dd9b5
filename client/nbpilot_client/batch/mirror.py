"""Keeps a run folder on a worker and its original on the driver alike."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath

from nbpilot_client.batch.line import Line
from nbpilot_client.export.folder import LOCK
from nbpilot_client.kernels.reserved import INPUTS
from nbpilot_client.store.journal import FILE as JOURNAL

BLOCK_BYTES = 4 * 2**20


def files_in(folder: Path) -> dict[str, Path]:
    """By relative name. A link is followed only among the inputs: elsewhere a cell made it."""
    found = {}
    for parent, _, names in os.walk(folder):
        for path in (Path(parent, name) for name in names):
            if path.is_file() and (not path.is_symlink() or path.parent == folder / INPUTS):
                found[path.relative_to(folder).as_posix()] = path
    return {name: path for name, path in found.items() if name != LOCK}


def fetch(line: Line, names: list[str], into: Path) -> None:
    for name in names:
        (into / name).parent.mkdir(parents=True, exist_ok=True)
        with (into / name).open("wb") as file:
            while block := line.ask("read", name, file.tell()):
                file.write(block)


class Sender:
    """The worker's side. It sends what changed since `folder` was fetched."""

    def __init__(self, line: Line, folder: Path) -> None:
        self._line, self._folder = line, folder
        self._sent = self._versions()
        self._journal_bytes = 0
        self._journal_bytes = len(self._new_records())

    def send_changes(self) -> None:
        """The journal is read first and sent last, so it never tells of a file that is missing."""
        records, versions = self._new_records(), self._versions()
        for name in self._sent.keys() - versions.keys():
            self._line.ask("remove", name)
        for name, version in versions.items():
            if version != self._sent.get(name):
                with suppress(FileNotFoundError):
                    self._send(name)
        self._sent = versions
        for block in _blocks(records):
            self._line.ask("extend_journal", self._journal_bytes, block)
            self._journal_bytes += len(block)

    def _send(self, name: str) -> None:
        with (self._folder / name).open("rb") as file:
            while True:
                offset, block = file.tell(), file.read(BLOCK_BYTES)
                self._line.ask("write", name, offset, block, len(block) < BLOCK_BYTES)
                if len(block) < BLOCK_BYTES:
                    return

    def _new_records(self) -> bytes:
        with suppress(FileNotFoundError), (self._folder / JOURNAL).open("rb") as file:
            file.seek(self._journal_bytes)
            added = file.read()
            return added[: added.rfind(b"\n") + 1]
        return b""

    def _versions(self) -> dict[str, tuple[int, int]]:
        versions = {}
        for name, path in files_in(self._folder).items():
            if name != JOURNAL and not name.startswith(f"{INPUTS}/"):
                with suppress(FileNotFoundError):
                    status = path.stat()
                    versions[name] = status.st_mtime_ns, status.st_size
        return versions


def _blocks(content: bytes) -> Iterator[bytes]:
    return (content[at : at + BLOCK_BYTES] for at in range(0, len(content), BLOCK_BYTES))


class Original:
    """The driver's side."""

    def __init__(self, folder: Path, knowledge: Path | None) -> None:
        self._folder = folder.resolve()
        self._arriving = folder.with_name(f".{folder.name}.arriving")
        self.offered = {f"run/{name}": path for name, path in files_in(folder).items()}
        for page in knowledge.rglob("*") if knowledge else []:
            if knowledge and page.suffix.lower() in (".md", ".txt"):
                self.offered[f"knowledge/{page.relative_to(knowledge).as_posix()}"] = page

    def read(self, name: str, offset: int) -> bytes:
        if name not in self.offered:
            raise ValueError(f"{name!r} is not one of the job's files")
        with self.offered[name].open("rb") as file:
            file.seek(offset)
            return file.read(BLOCK_BYTES)

    def write(self, name: str, offset: int, block: bytes, is_last: bool) -> None:
        target = self._target(name)
        _write_at(self._arriving, offset, block)
        if is_last:
            target.parent.mkdir(parents=True, exist_ok=True)
            self._arriving.replace(target)

    def remove(self, name: str) -> None:
        self._target(name).unlink(missing_ok=True)

    def extend_journal(self, offset: int, block: bytes) -> None:
        _write_at(self._folder / JOURNAL, offset, block)

    def close(self) -> None:
        self._arriving.unlink(missing_ok=True)

    def _target(self, name: str) -> Path:
        """Inputs may be links to the user's own files, so nothing is written among them."""
        target = self._folder / name
        parent = target.parent.resolve()
        is_inside = parent.is_relative_to(self._folder) and ".." not in PurePosixPath(name).parts
        if not is_inside or parent.is_relative_to(self._folder / INPUTS):
            raise ValueError(f"{name!r} is no place for a run's output")
        return target


def _write_at(path: Path, offset: int, block: bytes) -> None:
    with path.open("ab") as file:
        file.truncate(offset)
        file.write(block)
