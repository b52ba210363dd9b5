"""MySQL and MariaDB, through PyMySQL."""

import os
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from threading import Timer
from typing import Any

import pymysql
from pymysql.constants import CR, ER, FIELD_TYPE
from pymysql.converters import conversions

from nbpilot_client.databases.address import Address
from nbpilot_client.databases.catalog import Table, catalog
from nbpilot_client.databases.engines import connection as base
from nbpilot_client.errors import InputError

_OURS = """(table_schema = DATABASE() OR DATABASE() IS NULL
AND table_schema NOT IN ('mysql', 'sys', 'information_schema', 'performance_schema'))"""
_COLUMNS = f"""
SELECT table_schema, table_name, table_schema = DATABASE(), column_name,
       CAST(data_type AS CHAR), column_key = 'PRI'
FROM information_schema.columns WHERE {_OURS} ORDER BY table_schema, table_name, ordinal_position"""
_REFERENCES = f"""
SELECT table_schema, table_name, constraint_name, column_name,
       referenced_table_schema, referenced_table_name, referenced_column_name
FROM information_schema.key_column_usage
WHERE {_OURS} AND referenced_table_name IS NOT NULL ORDER BY constraint_name, ordinal_position"""
_TEXT_OPTIONS = ("user", "charset", "unix_socket", "ssl_ca", "ssl_cert", "ssl_key")
_YES_NO_OPTIONS = ("ssl_disabled", "ssl_verify_cert", "ssl_verify_identity")
_WRITE_IN_READ_ONLY = 1792
_LOST = (CR.CR_SERVER_LOST, CR.CR_SERVER_GONE_ERROR, ER.SERVER_SHUTDOWN, 1927)
_DATES = (FIELD_TYPE.DATE, FIELD_TYPE.DATETIME, FIELD_TYPE.TIMESTAMP)


@contextmanager
def connected(address: Address) -> Iterator[base.Connection]:
    try:
        database = pymysql.Connection(**_settings(address), defer_connect=True)
        line = _socket(address)
    except (OSError, UnicodeError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"Cannot connect to {address}: {cause}.") from None
    with line:
        connection = _MySQL(database, line)
        _sign_in(address, database, line, connection.interrupt)
        try:
            with database.cursor() as cursor:
                cursor.execute("SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
                cursor.execute("SET SESSION lock_wait_timeout = 10")
                cursor.execute("START TRANSACTION WITH CONSISTENT SNAPSHOT")
            yield connection
        except pymysql.MySQLError as error:
            number, cause = error.args[0], error.args[-1]
            if number in _LOST:
                raise base.lost(address, cause) from None
            is_refusal = number in (ER.PARSE_ERROR, _WRITE_IN_READ_ONLY)
            raise base.failure(address, cause, base.READ_ONLY * is_refusal) from None
        finally:
            connection.close()


def _settings(address: Address) -> dict[str, Any]:
    if unknown := address.options.keys() - {*_TEXT_OPTIONS, *_YES_NO_OPTIONS}:
        known = ", ".join(_TEXT_OPTIONS + _YES_NO_OPTIONS)
        raise InputError(f"--data: a MySQL URL has no option {min(unknown)!r}; it takes {known}")
    options = {
        name: value if name in _TEXT_OPTIONS else value.lower() in ("1", "true", "yes")
        for name, value in address.options.items()
    }
    decoders: dict[int, Any] = {kind: _or_no_date(conversions[kind]) for kind in _DATES}
    decoders |= {FIELD_TYPE.TIME: str, FIELD_TYPE.BIT: _number}
    return {
        "host": address.host or "localhost",
        "user": address.user or None,
        "password": address.secrets.get("password", os.environ.get("MYSQL_PWD", "")).encode(),
        "database": address.name or None,
        "conv": conversions | decoders,
    } | options


def _number(bits: bytes) -> int:
    return int.from_bytes(bits, "big")


def _or_no_date(convert: Callable[[str], Any]) -> Callable[[str], Any]:
    """PyMySQL leaves `0000-00-00` as text."""
    return lambda text: base.NoDate(text) if isinstance(found := convert(text), str) else found


def _socket(address: Address) -> socket.socket:
    """Our own, since PyMySQL can neither be interrupted nor notice a server that has vanished."""
    if path := address.options.get("unix_socket"):
        line = socket.socket(socket.AF_UNIX)
        line.connect(path)
        return line
    place = address.host or "localhost", address.port or 3306
    line = socket.create_connection(place, base.CONNECT_SECONDS)
    line.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    probing = {"TCP_KEEPIDLE": base.SILENT_SECONDS - 4, "TCP_KEEPINTVL": 1, "TCP_KEEPCNT": 4}
    for name in probing.keys() & vars(socket).keys():  # not every system has them all
        line.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), probing[name])
    return line


def _sign_in(
    address: Address,
    database: "pymysql.Connection[Any]",
    line: socket.socket,
    cut: Callable[[], None],
) -> None:
    patience = Timer(base.CONNECT_SECONDS, cut)
    patience.start()
    try:
        database.connect(line.dup())
    except (pymysql.MySQLError, OSError, RuntimeError) as error:
        cause = "it does not answer as MySQL does" if error.args[0] in _LOST else error.args[-1]
        advice = " Give the password in the URL, or in MYSQL_PWD." * ("password" in str(cause))
        raise InputError(f"Cannot connect to {address}: {cause}.{advice}") from None
    finally:
        patience.cancel()


class _Streaming(pymysql.cursors.SSCursor):
    def abandon(self) -> None:
        """PyMySQL would otherwise read all the rows that are left, even of a closed connection."""
        if result := getattr(self, "_result", None):
            result.unbuffered_active = False


class _MySQL:
    def __init__(self, database: "pymysql.Connection[Any]", line: socket.socket) -> None:
        self._database, self._line = database, line
        self._cursor = database.cursor(_Streaming)

    def tables(self) -> list[Table]:
        with self._database.cursor() as cursor:
            cursor.execute(_COLUMNS)
            columns = cursor.fetchall()
            cursor.execute(_REFERENCES)
            return catalog(columns, cursor.fetchall())

    def select_all(self, table: Table) -> str:
        return base.select_all(table, "`")

    def rows(self, query: str) -> base.Rows:
        """A read-only session still allows SET and INTO OUTFILE, but no subquery can be those."""
        query, cursor = query.rstrip("; \t\r\n"), self._cursor
        cursor.execute("PREPARE nbpilot FROM %s", [f"SELECT EXISTS ({query}\n)"])
        cursor.execute(query)
        names = [name for name, *_ in cursor.description or []]
        return base.Rows(names, base.in_batches(cursor.fetchmany))

    def close(self) -> None:
        self._cursor.abandon()
        if self._database.open:
            self._database.close()

    def interrupt(self) -> None:
        with suppress(OSError):
            self._line.shutdown(socket.SHUT_RDWR)
