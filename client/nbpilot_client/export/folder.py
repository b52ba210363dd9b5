"""The run folder. All but the journal and the inputs is written from the ledger, atomically."""

import itertools
import os
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout
from typing_extensions import Self

from nbpilot_client.errors import InputError
from nbpilot_client.export import gitignore, report
from nbpilot_client.export.ipynb import is_untouched, notebook_of, version_of
from nbpilot_client.files import write_atomically, write_json
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.outcome import result_of
from nbpilot_client.store.outdated import orphaned_files
from nbpilot_client.store.records import FORMAT
from nbpilot_client.store.views import observation_of
from nbpilot_protocols.result import MODEL_FILE, RESULTS_FOLDER
from nbpilot_protocols.shapes import as_state_file

NOTEBOOK, REPORT, RESULT, STATE = "notebook.ipynb", "report.html", "result.json", "state.json"
TRANSITIONS, LOCK, REQUIREMENTS = "transitions", ".lock", "requirements.txt"
VERSIONS = "versions"
SHOWN_AS = "NBPILOT__SHOWN_AS"
"""Set by a batch's worker, whose copy of the folder is gone when the user reads of it."""
_ASIDE = f"{VERSIONS}/last-"  # and a file's path in the folder


class RunFolder:
    """Holds the folder's lock until it is left. The system frees it if the process dies."""

    def __init__(self, path: Path) -> None:
        self.path = path = path.resolve()
        self._lock = FileLock(path / LOCK, blocking=False, thread_local=False)
        self._notebook_written: tuple[int, int] | None = None
        self._reflections_written = self._versions_written = 0
        try:
            self._lock.acquire()
        except Timeout:
            raise InputError(f"another nbpilot process is working in {path}") from None
        except OSError as error:
            raise InputError(f"cannot write in {path}: {error.strerror}") from None

    @property
    def shown(self) -> str:
        """Its path as the user would type it here."""
        return os.environ.get(SHOWN_AS) or as_typed(self.path)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def save(self, ledger: Ledger) -> str | None:
        """Returns the name under which a notebook that the user had edited was kept, if any."""
        if ledger.turn:
            return None  # until a follow-up is complete, the files are those of the last version
        if self._notebook_written is None:  # a run of an earlier release has none yet
            code = "\n".join(ledger.draft.cells[id].source for id in ledger.draft.code_ids)
            gitignore.keep_data_out(self.path, code)
        kept = self._keep_edited_notebook()
        write_json(self.path / NOTEBOOK, notebook_of(ledger))
        self._notebook_written = _signature(self.path / NOTEBOOK)
        write_json(self.path / STATE, {"format": FORMAT, **as_state_file(observation_of(ledger))})
        self._write_transitions(ledger.reflections)
        self._write_versions(ledger)
        self._shelve_orphans(ledger)
        if ledger.ended:
            write_json(self.path / RESULT, result_of(ledger, self.path).model_dump(mode="json"))
            self.write_report(ledger)
        else:
            for name in (RESULT, REPORT):  # they tell of an end that has been gone back on
                (self.path / name).unlink(missing_ok=True)
        return kept

    def write_report(self, ledger: Ledger) -> None:
        write_atomically(self.path / REPORT, report.written("html", ledger, self.path))

    def set_outputs_aside(self, ledger: Ledger) -> None:
        """A follow-up runs cells that overwrite the model and tables, and it may yet be undone."""
        for name in (MODEL_FILE, *ledger.findings.tables.values()):
            if is_own_file(self.path, name):
                aside = self.path / f"{_ASIDE}{name}"
                aside.parent.mkdir(parents=True, exist_ok=True)
                write_atomically(aside, (self.path / name).read_bytes())

    def settle_outputs(self, ledger: Ledger) -> None:
        """What was set aside comes back, unless a version was made. Tables taken back go."""
        for name in (MODEL_FILE, *ledger.tables):
            aside, path = self.path / f"{_ASIDE}{name}", self.path / name
            if (ledger.talks and ledger.talks[-1].version) or path.parent.is_symlink():
                aside.unlink(missing_ok=True)
            elif aside.exists():
                path.parent.mkdir(exist_ok=True)
                aside.replace(path)
        with suppress(OSError):
            (self.path / f"{_ASIDE}{RESULTS_FOLDER}").rmdir()
        for name in ledger.tables - set(ledger.findings.tables.values()):
            if ledger.is_finished and is_own_file(self.path, name):
                (self.path / name).unlink()

    def _write_versions(self, ledger: Ledger) -> None:
        for number, version in enumerate(ledger.versions, 1):
            # While there is only the finished notebook, it needs no copy.
            if number > self._versions_written and not (
                ledger.is_finished and len(ledger.versions) == 1
            ):
                (self.path / VERSIONS).mkdir(exist_ok=True)
                write_json(self.path / VERSIONS / f"{number}.ipynb", version_of(ledger, version))
                self._versions_written = number

    def _shelve_orphans(self, ledger: Ledger) -> None:
        """A model that no cell of this notebook saves must not pass for its model."""
        for name, number in orphaned_files(ledger).items():
            if is_own_file(self.path, name):
                (self.path / VERSIONS).mkdir(exist_ok=True)
                (self.path / name).replace(self.path / VERSIONS / f"{number}-{name}")
                if name == MODEL_FILE:
                    (self.path / REQUIREMENTS).unlink(missing_ok=True)

    def _keep_edited_notebook(self) -> str | None:
        path = self.path / NOTEBOOK
        if not path.exists() or _signature(path) == self._notebook_written:
            return None
        if not path.is_file() or path.is_symlink() or is_untouched(path.read_bytes()):
            return None
        names = (f"notebook.edited-{number}.ipynb" for number in itertools.count(1))
        name = next(name for name in names if not (self.path / name).exists())
        path.rename(self.path / name)
        return name

    def _write_transitions(self, reflections: list[str]) -> None:
        (self.path / TRANSITIONS).mkdir(exist_ok=True)
        for index in range(self._reflections_written, len(reflections)):
            path = self.path / TRANSITIONS / f"{index + 1:04}.xml"
            write_atomically(path, reflections[index].encode())
        self._reflections_written = len(reflections)


def as_typed(path: Path) -> str:
    here = Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)


def is_own_file(folder: Path, name: str) -> bool:
    """A link, which a cell may have left, could lead to any file of the user's."""
    path = folder.resolve() / name
    return path.is_file() and path.resolve() == path


def output_path(folder: Path, name: str) -> Path:
    """The file of the last whole version, also while a follow-up is under way or was killed."""
    aside = folder / f"{_ASIDE}{name}"
    return aside if aside.exists() else folder / name


def _signature(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_mtime_ns, status.st_size
