"""DuckDB files."""

from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryDirectory

import duckdb
import pyarrow as pa

from nbpilot_client.databases.address import Address
from nbpilot_client.databases.catalog import Table, catalog
from nbpilot_client.databases.engines import connection as base

_COLUMNS = """
SELECT schema_name, table_name, schema_name = 'main', column_name, data_type, column_name IN (
    SELECT unnest(constraint_column_names) FROM duckdb_constraints() AS k
    WHERE k.table_oid = c.table_oid AND constraint_type = 'PRIMARY KEY')
FROM duckdb_columns() AS c WHERE database_name = current_database() AND NOT internal
ORDER BY schema_name, table_name, column_index"""
_REFERENCES = """
SELECT schema_name, table_name, constraint_index, unnest(constraint_column_names),
       schema_name, referenced_table, unnest(referenced_column_names)
FROM duckdb_constraints() WHERE constraint_type = 'FOREIGN KEY'"""
# Arrow has these as bytes that only DuckDB can read.
_OPAQUE = ("bit", "bignum", "varint", "uhugeint", "time with time zone")
_BATCH_CELLS = 500_000


@contextmanager
def connected(address: Address) -> Iterator[base.Connection]:
    try:
        with (
            TemporaryDirectory(prefix="nbpilot-") as spill,  # or it is made beside the file
            duckdb.connect(address.name, read_only=True, config={"temp_directory": spill}) as file,
        ):
            # Read-only covers the database alone: this stops COPY, ATTACH and downloads too.
            file.execute("SET enable_external_access = false")
            file.execute("SET enable_progress_bar = false")
            yield _DuckDB(file, address)
    except duckdb.PermissionException as error:
        advice = "Only the database itself is read, and no other file or address."
        raise base.failure(address, error, advice) from None
    except duckdb.Error as error:
        raise base.failure(address, error, base.READ_ONLY * ("read-only" in str(error))) from None


class _DuckDB:
    def __init__(self, database: duckdb.DuckDBPyConnection, address: Address) -> None:
        self._database, self._address = database, address

    def tables(self) -> list[Table]:
        return catalog(*(self._database.sql(q).fetchall() for q in (_COLUMNS, _REFERENCES)))

    def select_all(self, table: Table) -> str:
        return base.select_all(table)

    def rows(self, query: str) -> base.Rows:
        statements = self._database.extract_statements(query)
        if [statement.type for statement in statements] != [duckdb.StatementType.SELECT]:
            raise base.failure(self._address, "the query was refused", base.READ_ONLY)
        result = self._database.sql(query)
        columns = (
            f"#{place}::VARCHAR" if kind.id in _OPAQUE else f"#{place}"
            for place, kind in enumerate(result.types, start=1)
        )
        size = max(1, _BATCH_CELLS // len(result.columns))
        reader = result.project(", ".join(columns)).to_arrow_reader(size)
        return base.Rows(result.columns, self._batches(reader))

    def _batches(self, reader: pa.RecordBatchReader) -> Iterator[list[pa.Array]]:
        try:
            yield from (batch.columns for batch in reader)
        except (OSError, pa.ArrowException) as error:  # DuckDB's, as Arrow passes them on
            raise base.failure(self._address, error) from None

    def interrupt(self) -> None:
        self._database.interrupt()
