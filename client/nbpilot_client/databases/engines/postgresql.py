"""PostgreSQL, through psycopg."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from itertools import count
from typing import Any

import psycopg
from psycopg.abc import AdaptContext, Buffer
from psycopg.adapt import Loader
from psycopg.pq import Format
from psycopg.types.string import TextLoader

from nbpilot_client.databases.address import Address
from nbpilot_client.databases.catalog import Table, catalog
from nbpilot_client.databases.engines import connection as base
from nbpilot_client.errors import InputError

# Not information_schema, which hides keys from a role that may only select.
_COLUMNS = """
SELECT n.nspname, c.relname, pg_table_is_visible(c.oid), a.attname, a.atttypid::regtype::text,
  a.attnum = ANY (SELECT unnest(conkey) FROM pg_constraint WHERE conrelid = c.oid AND contype = 'p')
FROM pg_class c
JOIN pg_namespace n ON n.oid = c.relnamespace
JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition
  AND n.nspname !~ '^pg_' AND n.nspname <> 'information_schema'
  AND has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
ORDER BY n.nspname, c.relname, a.attnum"""
_REFERENCES = """
SELECT cn.nspname, c.relname, k.conname, ca.attname, pn.nspname, p.relname, pa.attname
FROM pg_constraint k
CROSS JOIN unnest(k.conkey, k.confkey) AS pair(child, parent)
JOIN pg_class c ON c.oid = k.conrelid JOIN pg_namespace cn ON cn.oid = c.relnamespace
JOIN pg_class p ON p.oid = k.confrelid JOIN pg_namespace pn ON pn.oid = p.relnamespace
JOIN pg_attribute ca ON ca.attrelid = c.oid AND ca.attnum = pair.child
JOIN pg_attribute pa ON pa.attrelid = p.oid AND pa.attnum = pair.parent
WHERE k.contype = 'f' ORDER BY k.conname, pair.child"""
_SETTINGS = (
    "DateStyle = 'ISO'",
    "IntervalStyle = 'postgres'",
    "cursor_tuple_fraction = 1",  # every row is wanted
    "synchronize_seqscans = off",  # so that the same table comes in the same order
    "lock_timeout = '10s'",
)
_DEFAULTS = {
    "connect_timeout": os.environ.get("PGCONNECT_TIMEOUT", base.CONNECT_SECONDS),
    "keepalives_idle": base.SILENT_SECONDS - 4,
    "keepalives_interval": 1,
    "keepalives_count": 4,
    "tcp_user_timeout": base.SILENT_SECONDS * 1000,
    "fallback_application_name": "nbpilot",
}
_AS_TEXT = (
    *("json", "jsonb", "uuid", "time", "timetz", "inet", "cidr", "record"),
    *("int4range", "int8range", "numrange", "daterange", "tsrange", "tstzrange"),
)
_REFUSALS = (
    psycopg.errors.ReadOnlySqlTransaction,
    psycopg.errors.FeatureNotSupported,
    psycopg.errors.InvalidCursorDefinition,
    psycopg.errors.SyntaxError,
)


@contextmanager
def connected(address: Address) -> Iterator[base.Connection]:
    # Closing the connection takes the transaction back, and leaves its cursors nothing to send.
    with ExitStack() as cursors, closing(_connect(address)) as database:
        database.read_only = True
        database.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        for name in _AS_TEXT:
            database.adapters.register_loader(name, TextLoader)
        for name in ("date", "timestamp", "timestamptz"):
            database.adapters.register_loader(name, _DateLoader)
        try:
            database.execute("".join(f"SET LOCAL {setting};" for setting in _SETTINGS).encode())
            yield _PostgreSQL(database, cursors)
        except psycopg.Error as error:
            cause = error.diag.message_primary or error
            if database.broken:
                raise base.lost(address, cause) from None
            advice = base.READ_ONLY if isinstance(error, _REFUSALS) else error.diag.message_hint
            raise base.failure(address, cause, advice or "") from None


def _connect(address: Address) -> psycopg.Connection[Any]:
    parts = {"dbname": address.name, "host": address.host, "port": address.port}
    given = {name: part for name, part in (parts | {"user": address.user}).items() if part}
    settings: dict[str, Any] = _DEFAULTS | given | address.options | address.secrets
    try:
        named = psycopg.conninfo.make_conninfo(**settings | {"client_encoding": "UTF8"})
        return psycopg.connect(named, prepare_threshold=None)
    except (psycopg.Error, TypeError, UnicodeError) as error:
        first = str(error).partition("\n")[0]
        cause = first.rpartition("failed: ")[2].removeprefix("FATAL:").strip()
        advice = " Give the password in the URL, in PGPASSWORD or in ~/.pgpass."
        raise InputError(
            f"Cannot connect to {address}: {cause}.{advice * ('password' in cause)}"
        ) from None


class _DateLoader(Loader):
    """psycopg's own, but for `infinity` and the years that Python lacks."""

    def __init__(self, oid: int, context: AdaptContext | None = None) -> None:
        super().__init__(oid, context)
        usual = psycopg.adapters.get_loader(oid, Format.TEXT)
        assert usual
        self._load = usual(oid, context).load

    def load(self, data: Buffer) -> Any:
        try:
            return self._load(data)
        except psycopg.DataError:
            return base.NoDate(bytes(data).decode())


class _PostgreSQL:
    def __init__(self, database: psycopg.Connection[Any], cursors: ExitStack) -> None:
        self._database, self._cursors, self._numbers = database, cursors, count()

    def tables(self) -> list[Table]:
        return catalog(*(self._database.execute(q).fetchall() for q in (_COLUMNS, _REFERENCES)))

    def select_all(self, table: Table) -> str:
        return base.select_all(table)

    def rows(self, query: str) -> base.Rows:
        """The server makes a cursor only of one statement, and only of one that selects."""
        cursor = self._database.cursor(f"nbpilot_{next(self._numbers)}")
        self._cursors.enter_context(cursor).execute(query.encode())
        names = [column.name for column in cursor.description or []]
        return base.Rows(names, base.in_batches(cursor.fetchmany))

    def interrupt(self) -> None:
        with suppress(psycopg.Error):
            self._database.cancel_safe(timeout=base.CONNECT_SECONDS)
