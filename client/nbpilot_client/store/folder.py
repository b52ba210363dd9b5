"""The run folder. All but the journal and the inputs is written from the ledger, atomically."""

import itertools
from pathlib import Path

from filelock import FileLock, Timeout

from nbpilot_client.errors import InputError
from nbpilot_client.export.ipynb import is_untouched, notebook_of
from nbpilot_client.store.files import write_atomically, write_json
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.outcome import result_of
from nbpilot_client.store.records import FORMAT
from nbpilot_client.store.views import observation_of
from nbpilot_protocols.shapes import as_state_file

NOTEBOOK, REPORT, RESULT, STATE = "notebook.ipynb", "report.html", "result.json", "state.json"
TRANSITIONS, LOCK, REQUIREMENTS = "transitions", ".lock", "requirements.txt"


class RunFolder:
    """Holds the folder's lock until it is closed. The system frees it if the process dies."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = FileLock(path / LOCK, blocking=False, thread_local=False)
        self._notebook_written: tuple[int, int] | None = None
        self._reflections_written = 0
        try:
            self._lock.acquire()
        except Timeout:
            raise InputError(f"another nbpilot process is working in {path}") from None
        except OSError as error:
            raise InputError(f"cannot write in {path}: {error.strerror}") from None

    @property
    def shown(self) -> str:
        """Its path as the user would type it here."""
        here = Path.cwd()
        return str(self.path.relative_to(here) if self.path.is_relative_to(here) else self.path)

    def close(self) -> None:
        self._lock.release()

    def save(self, ledger: Ledger) -> str | None:
        """Returns the name under which a notebook that the user had edited was kept, if any."""
        kept = self._keep_edited_notebook()
        notebook = notebook_of(ledger)
        write_json(self.path / NOTEBOOK, notebook)
        self._notebook_written = _signature(self.path / NOTEBOOK)
        write_json(self.path / STATE, {"format": FORMAT, **as_state_file(observation_of(ledger))})
        self._write_transitions(ledger.reflections)
        if ledger.ended:
            from nbpilot_client.export.report import report_of  # slow to import, and needed once

            result = result_of(ledger, self.path)
            write_json(self.path / RESULT, result.model_dump(mode="json"))
            write_atomically(self.path / REPORT, report_of(ledger, notebook, result).encode())
        else:
            (self.path / RESULT).unlink(missing_ok=True)
        return kept

    def _keep_edited_notebook(self) -> str | None:
        path = self.path / NOTEBOOK
        if not path.exists() or _signature(path) == self._notebook_written:
            return None
        if is_untouched(path.read_bytes()):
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


def _signature(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_mtime_ns, status.st_size
