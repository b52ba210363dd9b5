"""A cleaned table that waits on disk, since it is too large for memory."""

import shutil
import tempfile
import weakref
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from nbpilot_client.intake.dtypes import dtype_name, with_dtype
from nbpilot_client.intake.errors import Refusal

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_MEMORY_LIMIT = "400MB"  # Past this, DuckDB works on disk.
_GROUP_COLUMNS = 20  # Each query pays for all the columns of its files.


class Spool:
    """A Parquet file for each chunk and group of columns, named by position: SQL ignores case."""

    def __init__(self) -> None:
        self.dtypes: dict[str, str] = {}
        self._folder = Path(tempfile.mkdtemp(prefix="nbpilot-table-"))
        self._chunks = self._rows = 0
        weakref.finalize(self, shutil.rmtree, self._folder, ignore_errors=True)

    def __len__(self) -> int:
        return self._rows

    def __getitem__(self, name: str) -> pd.Series:
        return pd.concat((chunk[name] for chunk in self.chunks([name])), ignore_index=True)

    def append(self, chunk: pd.DataFrame) -> None:
        """Only numbers may differ in dtype between chunks: one gap makes a column floats."""
        arrays = []
        for name, column in chunk.items():
            if self.dtypes.setdefault(str(name), dtype := dtype_name(column)) != dtype:
                self.dtypes[str(name)] = "float64"
            kind = pa.large_string() if dtype == "str" else None  # Even if it is empty.
            arrays.append(pa.array(column, kind, from_pandas=True))
        table = pa.table(arrays, names=[f"c{position}" for position in range(len(arrays))])
        try:
            for group, first in enumerate(range(0, len(arrays), _GROUP_COLUMNS)):
                part = table.select(table.column_names[first : first + _GROUP_COLUMNS])
                file = self._file(self._chunks, group)
                pq.write_table(part, file, use_dictionary=False, write_statistics=False)
        except OSError as error:
            raise Refusal(f"{self._folder.parent} has no room for it; set TMPDIR") from error
        self._chunks += 1
        self._rows += len(chunk)

    def chunks(self, names: list[str] | None = None) -> Iterator[pd.DataFrame]:
        wanted = {at: name for at, name in enumerate(self.dtypes) if not names or name in names}
        for number in range(self._chunks):
            arrays = []
            for group, positions in groupby(wanted, lambda at: at // _GROUP_COLUMNS):
                with pq.ParquetFile(self._file(number, group)) as file:
                    arrays += file.read([f"c{at}" for at in positions]).columns
            chunk = pa.table(arrays, names=list(wanted.values())).to_pandas()
            for name in wanted.values():
                if str(chunk[name].dtype) != self.dtypes[name] != "str":
                    chunk[name] = with_dtype(chunk[name], self.dtypes[name])
            yield chunk

    def _file(self, chunk: int, group: int) -> str:
        return str(self._folder / f"{chunk}-{group}.parquet")

    def equals(self, other: object) -> bool:
        if not isinstance(other, Spool) or (len(self), self.dtypes) != (len(other), other.dtypes):
            return False
        return all(map(pd.DataFrame.equals, self.chunks(), other.chunks()))

    def columns_in_sql(self) -> Iterator[tuple["DuckDBPyConnection", str, str]]:
        """For each column: a database whose view `cells` has it, its name there, and its dtype."""
        import duckdb  # Small files should not wait for these.
        from joblib import cpu_count

        settings: dict[str, Any] = {
            "memory_limit": _MEMORY_LIMIT,
            "temp_directory": str(self._folder / "spill"),
            "threads": min(4, cpu_count()),  # Each needs its share of the limit.
            "autoinstall_known_extensions": False,
        }
        with duckdb.connect(config=settings) as database:
            database.execute("SET enable_progress_bar = false; SET parquet_metadata_cache = true")
            for position, dtype in enumerate(self.dtypes.values()):
                group, place = divmod(position, _GROUP_COLUMNS)
                if place == 0:
                    files = [self._file(chunk, group) for chunk in range(self._chunks)]
                    database.read_parquet(files, union_by_name=True).create_view("cells")
                yield database, f"c{position}", dtype


def in_chunks(table: pd.DataFrame | Spool) -> Iterator[pd.DataFrame]:
    return table.chunks() if isinstance(table, Spool) else iter([table])
