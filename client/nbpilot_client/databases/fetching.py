"""Takes the snapshots that a run needs of one database: all of them, or none."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event, Thread

from nbpilot_client.databases.address import Address, Selection
from nbpilot_client.databases.catalog import Table, listed, named
from nbpilot_client.databases.choosing import choose
from nbpilot_client.databases.engines import connected
from nbpilot_client.databases.engines.connection import Connection
from nbpilot_client.databases.snapshot import write_snapshot
from nbpilot_client.errors import InputError
from nbpilot_client.files import free_name
from nbpilot_protocols.profile import Origin

_LOOK_SECONDS = 0.1


def table_names(address: Address) -> list[str]:
    with connected(address) as connection:
        return [table.label for table in connection.tables()]


def fetch(
    selection: Selection, folder: Path, problem: str, stop: Event, tell: Callable[[str], None]
) -> list[Path]:
    """Raises `Unchosen` if the `problem` is to pick the tables, and does not."""
    address = selection.address
    try:
        with TemporaryDirectory(prefix=".fetching-", dir=folder) as scratch:
            with connected(address) as connection, _interruptible(connection, stop):
                origins = _origins(selection, connection, problem)
                for number, origin in enumerate(origins):
                    tell(f"Fetching {origin.table or 'the result of the query'} from {address}")
                    rows = connection.rows(origin.query)
                    write_snapshot(rows, origin, Path(scratch, str(number)), stop)
            return [
                Path(scratch, str(number)).replace(free_name(folder, _file_name(origin)))
                for number, origin in enumerate(origins)
            ]
    except OSError as error:
        raise InputError(
            f"Cannot keep a snapshot of {address}: {error.strerror or error}."
        ) from None


def _origins(selection: Selection, connection: Connection, problem: str) -> list[Origin]:
    address = selection.address
    if selection.query is not None:
        return [Origin(database=address.stored, query=selection.query)]
    if not (tables := connection.tables()):
        raise InputError(f"{address} has no table that can be read.")
    given = list(dict.fromkeys(named(tables, name, address) for name in selection.tables))
    choice = choose(address, tables, given, problem, selection.may_add)
    others = [] if given else [table for table in tables if table not in choice.tables]
    return [
        Origin(
            database=address.stored,
            query=connection.select_all(table),
            table=table.label,
            link=choice.links.get(table),
            unjoined=choice.unjoined.get(table),
            notes=[_picked(choice.tables, others)] if others and table is choice.tables[0] else [],
        )
        for table in choice.tables
    ]


def _picked(chosen: list[Table], others: list[Table]) -> str:
    return (
        f"The problem's words picked {listed(chosen)}, and not {listed(others)}. "
        "--table chooses the tables."
    )


def _file_name(origin: Origin) -> str:
    stem = re.sub(r"[^\w-]+", "_", origin.table or "query").strip("_-")[:50]
    return f"{stem or 'table'}.parquet"


@contextmanager
def _interruptible(connection: Connection, stop: Event) -> Iterator[None]:
    """A query may work for long before its first row."""
    done = Event()

    def watch() -> None:
        while not done.wait(_LOOK_SECONDS):
            if stop.is_set():
                connection.interrupt()

    watcher = Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
