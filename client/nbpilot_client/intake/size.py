"""Which files are too large to hold, and how much of one is held at a time."""

from dataclasses import dataclass

import numpy as np
import pyarrow.parquet as pq

from nbpilot_client.intake.files.source import Source

SAMPLE_CELLS = 5_000_000
SAMPLE_ROWS = (20_000, 500_000)
"""The fewest and the most."""

# A sample gives up exactness, which only a large saving justifies.
_LEAST_SAVING = 4
_BYTES_PER_CELL = 16


class Irregular(Exception):
    """A big file cannot be read in chunks. The message gives the cause."""


@dataclass(frozen=True)
class Portions:
    sample_rows: int

    @property
    def chunk_rows(self) -> int:
        return self.sample_rows * 2 // 5


def of_text(source: Source, columns: int) -> Portions | None:
    """None if the file can be held whole. Lines stand in for rows."""
    lines = size = 0
    for block in source.blocks():
        lines += int(np.count_nonzero(np.frombuffer(block, "uint8") == ord("\n"))) or block.count(
            b"\r"
        )
        size += len(block)
        if portions := _portions(lines, columns, size):
            return portions
    return None


def of_parquet(source: Source) -> Portions | None:
    metadata = pq.read_metadata(source.path)
    size = sum(metadata.row_group(at).total_byte_size for at in range(metadata.num_row_groups))
    return _portions(metadata.num_rows, metadata.num_columns, size)


def _portions(rows: int, columns: int, size: int) -> Portions | None:
    width = max(1, columns, size / max(1, rows) / _BYTES_PER_CELL)  # Long text weighs more.
    fewest, most = SAMPLE_ROWS
    sample_rows = min(most, max(fewest, int(round(SAMPLE_CELLS / width, -4))))
    return Portions(sample_rows) if rows > _LEAST_SAVING * sample_rows + 1 else None
