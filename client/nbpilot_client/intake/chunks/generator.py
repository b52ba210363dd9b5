"""Load code for a big file: a generator of cleaned chunks, which is run through here."""

import textwrap
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from nbpilot_client.intake.chunks.spool import Spool
from nbpilot_client.intake.code import Reader, Script, literal, with_variable
from nbpilot_client.intake.dtypes import dtype_name, with_dtype
from nbpilot_client.intake.size import Irregular

LOAD_WHOLE = "df = pd.concat(df_chunks(), ignore_index=True)"

_CSV = '''\
def df_chunks():
    """Every row of the file, {rows:,} at a time."""
    reader = {reader}
    with reader:
        for chunk in reader:
{cleaning}'''
_PARQUET = '''\
def df_chunks():
    """Every row of the file, {rows:,} at a time."""
    from pyarrow.parquet import ParquetFile

    with ParquetFile({path}, pre_buffer=False, buffer_size=2**20) as file:
        for batch in file.iter_batches({rows}):
            chunk = batch.to_pandas()
{cleaning}'''


def generator(reader: Reader, path: str, script: Script, rows: int) -> str:
    """Source of `df_chunks`, which does to each chunk what `script` did to its table."""
    cleaning = with_variable("\n".join([*script.cleaning, "yield df"]), "chunk")
    call = Reader(reader.function, reader.options | {"chunksize": rows}).source(path)
    return (_CSV if reader.function == "read_csv" else _PARQUET).format(
        rows=rows,
        path=literal(path),
        reader=call.replace("\n", "\n    "),
        cleaning=textwrap.indent(cleaning, " " * 12),
    )


def chunks_of(source: str) -> Iterator[pd.DataFrame]:
    names: dict[str, Any] = {"pd": pd}
    exec(source, names)
    try:
        yield from names["df_chunks"]()
    except (ValueError, TypeError, AttributeError, OverflowError) as error:
        raise Irregular("its chunks cannot all be read alike") from error


def spooled(
    chunks: Iterator[pd.DataFrame], dtypes: dict[str, str | None]
) -> tuple[Spool, list[str], list[str]]:
    """Also gives the columns that need their dtype set, and those with `inf`.

    A dtype of None is for numbers, which are integers only if every chunk's are.
    """
    spool = Spool()
    seen: dict[str, set[str]] = {name: set() for name in dtypes}
    infinite = set()
    for chunk in chunks:
        for name, wanted in dtypes.items():
            column = chunk[name]
            seen[name].add(dtype := dtype_name(column))
            if wanted is None and column.dtype.kind not in "if":
                raise Irregular(f"the chunks of column {name!r} cannot all be read alike")
            if wanted and wanted != dtype:
                chunk[name] = with_dtype(column, wanted)
            if column.dtype.kind == "f" and (is_infinite := np.isinf(column.to_numpy())).any():
                infinite.add(name)
                chunk[name] = column.mask(is_infinite)
        spool.append(chunk)
    unsettled = [name for name, dtype in spool.dtypes.items() if seen[name] != {dtype}]
    return spool, unsettled, [name for name in dtypes if name in infinite]
