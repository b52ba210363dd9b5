"""Streams a query's rows into a Parquet file, which also says where they came from."""

import pickle
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryFile
from threading import Event
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq
from pydantic import ValidationError

from nbpilot_client.databases.columns import Column
from nbpilot_client.databases.engines.connection import Rows
from nbpilot_client.errors import InputError
from nbpilot_client.intake.cells import distinct_names
from nbpilot_protocols.profile import Origin

_ORIGIN = b"nbpilot.origin"
_GROUP_BYTES = 16 * 2**20


def write_snapshot(rows: Rows, origin: Origin, target: Path, stop: Event) -> None:
    """Batches wait in a nameless file until their types are known, so memory stays bounded."""
    names, repeated = distinct_names(rows.names)
    columns, batches = [Column(name) for name in names], 0
    with TemporaryFile(dir=target.parent) as spool:
        for batch in rows.batches:
            _heed(stop)
            arrays = [column.take(values) for column, values in zip(columns, batch, strict=True)]
            pickle.dump(arrays, spool)
            batches += 1
        if not (batches and columns):
            what = f"The table {origin.table}" if origin.table else "The result of the query"
            raise InputError(f"{what} is empty: it has no rows.")
        notes = [
            f"Several columns are called {name!r}; the later are numbered." for name in repeated
        ]
        notes += [note for column in columns for note in column.notes()] + _clock(columns)
        said = origin.replace(notes=[*origin.notes, *notes]).model_dump_json()
        schema = pa.schema([(column.name, column.type) for column in columns], {_ORIGIN: said})
        spool.seek(0)
        with pq.ParquetWriter(target, schema, compression="zstd") as writer:
            for group in _groups(spool, batches, schema):
                _heed(stop)
                writer.write_table(group)
    pa.default_memory_pool().release_unused()


def origin_of(file: Path) -> Origin | None:
    """None for a file that is no snapshot."""
    try:
        return Origin.model_validate_json((pq.read_schema(file).metadata or {})[_ORIGIN])
    except (OSError, KeyError, ValidationError, pa.ArrowException):
        return None


def _groups(spool: IO[bytes], batches: int, schema: pa.Schema) -> Iterator[pa.Table]:
    group, size = [], 0
    for left in reversed(range(batches)):
        arrays = zip(pickle.load(spool), schema.types, strict=True)
        group.append(
            pa.record_batch([a.cast(kind, safe=False) for a, kind in arrays], schema=schema)
        )
        size += group[-1].nbytes
        if size >= _GROUP_BYTES or not left:
            yield pa.Table.from_batches(group)
            group, size = [], 0


def _clock(columns: list[Column]) -> list[str]:
    """A database keeps the instant alone, and shows it in the zone of whoever asks."""
    zones = {column.name: zone for column in columns if (zone := getattr(column.type, "tz", None))}
    return [
        f"Days and hours of {', '.join(map(repr, zones))} are those of {zone}, the time zone of "
        "the database's session."
        for zone in set(zones.values())
    ]


def _heed(stop: Event) -> None:
    if stop.is_set():
        raise InputError("The reading was cancelled.")
