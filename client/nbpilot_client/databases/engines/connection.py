"""What every kind of database provides."""

import re
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Protocol

from nbpilot_client.databases.address import Address
from nbpilot_client.databases.catalog import Table
from nbpilot_client.errors import InputError

CONNECT_SECONDS = 5
SILENT_SECONDS = 8
"""A server's machine that answers nothing for so long is taken to be gone."""

READ_ONLY = "Access is read-only: --query takes one SELECT statement, which changes nothing."

_FIRST_ROWS = 16
_BATCH_BYTES = 8 * 2**20


@dataclass(frozen=True)
class Rows:
    names: list[str]
    batches: Iterator[Sequence[Any]]
    """Each is a list of columns, which are Arrow arrays or sequences of Python values."""


class Connection(Protocol):
    def tables(self) -> list[Table]:
        """Those that may be read, views included."""

    def select_all(self, table: Table) -> str: ...

    def rows(self, query: str) -> Rows: ...

    def interrupt(self) -> None:
        """From another thread."""


class NoDate(str):
    """What a column of dates holds that is no day of the calendar, such as `infinity`."""


def in_batches(fetch: Callable[[int], Sequence[Sequence[Any]]]) -> Iterator[Sequence[Any]]:
    """Batches grow to a bounded weight, however wide the rows are."""
    size = _FIRST_ROWS
    while rows := fetch(size):
        probe = rows[:: max(1, len(rows) // 100)]
        weight = sum(_weight(value) for row in probe for value in row) / len(probe)
        size = max(1, min(8 * size, int(_BATCH_BYTES / weight)))
        yield list(zip(*rows, strict=True))


def _weight(value: object) -> int:
    return sys.getsizeof(value) * (8 if isinstance(value, list) else 1) + 16


def select_all(table: Table, mark: str = '"') -> str:
    parts = [table.name] if table.is_in_default_schema else [table.schema, table.name]
    return "SELECT * FROM " + ".".join(mark + p.replace(mark, 2 * mark) + mark for p in parts)


def failure(address: Address, cause: object, advice: str = "") -> InputError:
    return InputError(f"Cannot read {address}: {_line(cause)}. {advice}".rstrip())


def lost(address: Address, cause: object) -> InputError:
    return InputError(f"The connection to {address} was lost, so nothing was kept: {_line(cause)}.")


def _line(cause: object) -> str:
    """Less the lines that repeat the query, and point into it."""
    said = re.split(r"\n\s*LINE \d+:", str(cause))[0]
    return " ".join(said.split())[:400].rstrip(".")
