"""Reads a big file through once, and keeps only the rows that could shape its table."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from nbpilot_client.intake.formats.evidence import Evidence
from nbpilot_client.intake.formats.grid import Mask, all_equal
from nbpilot_client.intake.formats.report.glance import END_ROWS, telling_rows
from nbpilot_client.intake.raw import Expected, final_names
from nbpilot_client.intake.size import Irregular

MAX_ODD_ROWS = 10_000
_EDGE_ROWS = 60  # More than a footer, or the rows that judge a header.
_ROWS_AFTER_BLANK = 5  # Enough to tell a second table.


@dataclass(frozen=True)
class Skim:
    rows: pd.DataFrame
    """Those that may not be data, under their own numbers."""
    evidence: Evidence
    """From the others."""
    glance: list[pd.DataFrame]
    """The first rows, some from the middle, and the last."""


@dataclass(frozen=True)
class TextSkimmer:
    header: list[str]
    """Empty if the file has none."""
    expected: Expected
    chunk_rows: int

    def skim(self, chunks: Iterable[pd.DataFrame]) -> Skim:
        head = tail = pd.DataFrame()
        middle = []
        kept, evidence, odd_rows = [], Evidence(self.expected), 0
        for chunk in chunks:
            blank = all_equal(chunk, [""] * chunk.shape[1])
            odd = blank | self._strays(chunk)
            if (odd_rows := odd_rows + int(odd.sum())) > MAX_ODD_ROWS:
                raise Irregular(f"over {MAX_ODD_ROWS:,} of its rows are empty or malformed")
            odd |= np.convolve(blank, np.ones(_ROWS_AFTER_BLANK))[: len(chunk)] > 0
            odd[:_EDGE_ROWS] = odd[-_EDGE_ROWS:] = True
            # A column with no name is left out unless it is seen to hold something.
            for position in chunk.columns:
                if not any(self.header[int(position) :][:1]):
                    odd[_filled(chunk[position]).argmax()] = True
            kept.append(chunk[odd])
            evidence.add(chunk[~odd], self._names(chunk.shape[1]))
            head = head if len(head) >= END_ROWS else pd.concat([head, chunk.head(END_ROWS)])
            tail = pd.concat([tail, chunk.tail(END_ROWS)]).tail(END_ROWS)
            middle.append(telling_rows(chunk))
        return Skim(pd.concat(kept), evidence, [head, pd.concat(middle), tail])

    def _strays(self, chunk: pd.DataFrame) -> Mask:
        if not self.header:
            return np.zeros(len(chunk), bool)
        strays = all_equal(chunk, self.header)
        strays |= chunk[0].str.startswith("# ").to_numpy(bool) & ~_filled(chunk[1])
        for position in chunk.columns[len(self.header) :]:
            strays |= _filled(chunk[position])
        return strays

    def _names(self, width: int) -> list[str]:
        written = self.header or [f"column_{position}" for position in range(width)]
        return final_names(written, self.expected)[0]


def _filled(column: pd.Series) -> Mask:
    return column.str.strip().ne("").to_numpy(bool)


def _batches(path: str, rows: int) -> Iterator[pa.RecordBatch]:
    with pq.ParquetFile(path, pre_buffer=False, buffer_size=2**20) as file:
        yield from file.iter_batches(rows)


def skim_parquet(path: str, chunk_rows: int) -> pd.DataFrame:
    """A few rows that get the dtypes that the whole file would: gaps and extremes change them."""
    schema = pq.read_schema(path)
    if any(map(pa.types.is_struct, schema.types)):
        raise Irregular("it has nested columns")
    indexes = (schema.pandas_metadata or {}).get("index_columns", [])
    if any(isinstance(index, dict) and index["name"] for index in indexes):
        raise Irregular("its named index is not stored as a column")
    kept = [batch.take(_telling_rows(batch)) for batch in _batches(path, chunk_rows)]
    table: pd.DataFrame = pa.Table.from_batches(kept).to_pandas()
    return table


def _telling_rows(batch: pa.RecordBatch) -> list[int]:
    rows = {0}
    for column in batch.columns:
        if column.null_count:
            rows |= {pc.index(column.is_null(), is_gap).as_py() for is_gap in (True, False)}
        if column.type == pa.uint64():
            rows.add(pc.index(column, pc.max(column)).as_py())
    return sorted(rows - {-1})
