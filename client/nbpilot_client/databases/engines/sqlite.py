"""SQLite files."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

from nbpilot_client.databases.address import Address
from nbpilot_client.databases.catalog import Table, catalog
from nbpilot_client.databases.engines import connection as base

_TABLES = r"""
SELECT name FROM sqlite_master
WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\' ORDER BY name"""
_COLUMNS = "SELECT 'main', ?1, 1, name, type, pk FROM pragma_table_xinfo(?1) WHERE hidden != 1"
# A reference may spell its table in another letter case, and leave the primary key unsaid.
_REFERENCES = """
SELECT 'main', ?1, ref.id, ref."from", 'main', parent.name, target.name
FROM pragma_foreign_key_list(?1) AS ref
JOIN sqlite_master AS parent ON parent.name = ref."table" COLLATE NOCASE
JOIN pragma_table_info(parent.name) AS target
  ON coalesce(target.name = ref."to" COLLATE NOCASE, target.pk = ref.seq + 1)
ORDER BY ref.id, ref.seq"""
_REFUSALS = ("readonly", "not authorized", "authorization denied", "one statement", "transaction")
_WAL_BYTE = 18


@contextmanager
def connected(address: Address) -> Iterator[base.Connection]:
    file = Path(address.name)
    before = file.stat().st_mtime_ns
    # Even a reader would make a log beside such a file, and could not in a read-only folder.
    is_at_rest = _keeps_a_log(file) and not Path(f"{file}-wal").exists()
    uri = f"{file.as_uri()}?mode=ro{'&immutable=1' * is_at_rest}"
    try:
        with closing(sqlite3.connect(uri, uri=True, isolation_level=None)) as database:
            database.execute("PRAGMA query_only = ON")
            database.set_authorizer(_all_but_attaching)
            database.execute("BEGIN")
            yield _SQLite(database, address)
    except (sqlite3.Error, sqlite3.Warning) as error:
        is_refusal = any(words in str(error) for words in _REFUSALS)
        raise base.failure(address, error, base.READ_ONLY * is_refusal) from None
    if is_at_rest and file.stat().st_mtime_ns != before:
        raise base.failure(address, "another program changed it meanwhile", "Try again.")


def _keeps_a_log(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.read(_WAL_BYTE + 1)[_WAL_BYTE:] == b"\x02"


def _all_but_attaching(action: int, *_: str | None) -> int:
    """ATTACH and VACUUM INTO would open other files, which the read-only mode does not cover."""
    return sqlite3.SQLITE_DENY if action == sqlite3.SQLITE_ATTACH else sqlite3.SQLITE_OK


class _SQLite:
    def __init__(self, database: sqlite3.Connection, address: Address) -> None:
        self._database, self._address = database, address

    def tables(self) -> list[Table]:
        columns: list[Any] = []
        references: list[Any] = []
        for name in self._database.execute(_TABLES).fetchall():
            with suppress(sqlite3.OperationalError):  # a view of what is gone, or an extension's
                columns += self._database.execute(_COLUMNS, name)
                references += self._database.execute(_REFERENCES, name)
        return catalog(columns, references)

    def select_all(self, table: Table) -> str:
        return base.select_all(table)

    def rows(self, query: str) -> base.Rows:
        cursor = self._database.execute(query)
        if cursor.description is None:
            raise base.failure(self._address, "the query selects nothing", base.READ_ONLY)
        return base.Rows(
            [name for name, *_ in cursor.description], base.in_batches(cursor.fetchmany)
        )

    def interrupt(self) -> None:
        self._database.interrupt()
