"""The one way in which a run changes: a record goes into the ledger, the journal and the events."""

import asyncio
import time

from typing_extensions import Self

from nbpilot_client.errors import InputError
from nbpilot_client.export.folder import RunFolder
from nbpilot_client.kernels.outputs import Output
from nbpilot_client.runner.events import Event, Listener, narrate
from nbpilot_client.store import fold
from nbpilot_client.store import records as r
from nbpilot_client.store.journal import Journal
from nbpilot_client.store.ledger import Ledger

EDITION = 1
SAVE_SECONDS = 2.0
SAVING_SHARE = 0.01  # of the run's time, however large the notebook gets


class Recorder:
    def __init__(self, ledger: Ledger, folder: RunFolder, listener: Listener) -> None:
        self.ledger, self.folder, self.emit = ledger, folder, listener
        self._saved_length = 0
        try:
            self._journal = Journal(folder.path)
        except OSError as error:
            raise InputError(f"cannot write in {folder.path}: {error.strerror}") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._journal.close()

    def begin(self) -> None:
        self._journal.append(self.ledger.started, durable=True)

    def record(self, record: r.Record) -> None:
        if isinstance(record, r.Steering):
            record = record.replace(edition=EDITION)
        was, spent = self.ledger.state.location.current, self.ledger.run.spent
        fold.apply(self.ledger, record)  # first, so that a record that is refused is not stored
        self._journal.append(record, durable=self.ledger.run.spent != spent)
        for event in narrate(record, self.ledger, was):
            self.emit(event)

    def emit_output(self, output: Output) -> None:
        self.emit(Event("output", output=output))

    def save(self) -> None:
        self._saved_length = self.ledger.length
        if kept := self.folder.save(self.ledger):
            self.emit(Event("note", f"The notebook that you edited is kept as {kept}."))

    async def keep_saving(self) -> None:
        took = 0.0
        while True:
            await asyncio.sleep(max(SAVE_SECONDS, took / SAVING_SHARE))
            began = time.monotonic()
            if self._saved_length != self.ledger.length:
                self.save()
            took = time.monotonic() - began
