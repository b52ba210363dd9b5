"""The append-only file that is a run's truth."""

import contextlib
import os
from functools import cache
from pathlib import Path

import orjson
from pydantic import TypeAdapter, ValidationError

from nbpilot_client.errors import InputError
from nbpilot_client.store import fold
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.records import FORMAT, Ended, Record, Started
from nbpilot_protocols.wire import explain

FILE = "journal.jsonl"


class Journal:
    """A record counts once its newline is written, so a torn last line is simply not there."""

    def __init__(self, folder: Path) -> None:
        self._file = (folder / FILE).open("a+b", buffering=0)
        self._fault: OSError | None = None
        self._file.seek(0)
        self._size = self._file.readall().rfind(b"\n") + 1
        self._file.truncate(self._size)

    def append(self, record: Record, *, durable: bool = False) -> None:
        """`durable` waits for the disk, which a record that cost money is worth."""
        if self._fault:
            raise self._fault  # a record that followed a lost one would make no sense
        line = memoryview(record.model_dump_json(exclude_none=True).encode() + b"\n")
        written = 0
        try:
            while written < len(line):
                written += self._file.write(line[written:])
        except OSError as error:
            self._fault = error
            with contextlib.suppress(OSError):
                self._file.truncate(self._size)
            raise
        self._size += written
        if durable:
            os.fsync(self._file.fileno())

    def close(self) -> None:
        self._file.close()


def read_ledger(folder: Path) -> Ledger:
    started, records = read_journal(folder)
    ledger = Ledger(started)
    for record in records:
        fold.apply(ledger, record)
    return ledger


def committed_ledger(folder: Path) -> Ledger:
    """For a reader: without a follow-up that is under way, or that a kill cut short."""
    ledger = read_ledger(folder)
    if ledger.turn:
        fold.apply(ledger, Ended(status="cancelled"))
    return ledger


def finished_ledger(folder: Path) -> Ledger:
    ledger = committed_ledger(folder)
    if not ledger.is_finished:
        raise InputError(f"the run is unfinished; first: nbpilot resume {folder}")
    return ledger


def read_journal(folder: Path) -> tuple[Started, list[Record]]:
    path = folder / FILE
    try:
        *lines, _torn = path.read_bytes().split(b"\n")
    except OSError as error:
        raise InputError(f"{folder} holds no run: {FILE}: {error.strerror}") from None
    if not lines:
        raise InputError(f"the run in {folder} was stopped before it began; run it again")
    _require_known_format(path, lines[0])
    records = []
    for number, line in enumerate(lines, 1):
        try:
            records.append(_adapter().validate_json(line))
        except ValidationError as error:
            raise InputError(f"{path} is damaged at line {number}: {explain(error)}") from None
    if not isinstance(records[0], Started):
        raise InputError(f"{path} is damaged: its first line is missing")
    return records[0], records[1:]


def _require_known_format(path: Path, first_line: bytes) -> None:
    try:
        too_new = (found := orjson.loads(first_line)["format"]) > FORMAT
    except (ValueError, LookupError, TypeError):
        return  # damage, which reading the line will describe
    if too_new:
        raise InputError(f"{path} has format {found}; upgrade nbpilot, which reads up to {FORMAT}")


@cache
def _adapter() -> TypeAdapter[Record]:
    return TypeAdapter(Record)
