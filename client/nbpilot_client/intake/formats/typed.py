"""Formats that carry their own types: Parquet and Feather, and what JSON shares with them."""

import pandas as pd
import pyarrow.parquet as pq

from nbpilot_client.intake import size
from nbpilot_client.intake.chunks.generator import chunks_of, generator
from nbpilot_client.intake.code import TO_TEXT, Conversion, Reader, Script, literal, wrapped
from nbpilot_client.intake.dtypes import dtype_name
from nbpilot_client.intake.errors import counted, listed
from nbpilot_client.intake.files.source import Source
from nbpilot_client.intake.formats.evidence import Evidence
from nbpilot_client.intake.formats.skim import skim_parquet
from nbpilot_client.intake.raw import Expected, RawTable, Skimmed, check_size, final_names


def read_columnar(source: Source, expected: Expected, may_skim: bool) -> RawTable:
    reader = Reader(f"read_{source.format}", {})
    if source.format == "parquet":
        check_size(1, len(pq.read_schema(source.path)))
    portions = size.of_parquet(source) if may_skim and source.format == "parquet" else None
    table = skim_parquet(source.path, portions.chunk_rows) if portions else reader.run(source.path)
    script = Script(reader.source(source.shown), table)
    raw = tidied(script, reader, expected, [])
    if portions:
        evidence, names, rows = Evidence(expected), list(raw.cells.columns), 0
        for chunk in chunks_of(generator(reader, source.path, script, portions.chunk_rows)):
            evidence.add(chunk, names)
            rows += len(chunk)
        raw.skimmed = Skimmed(portions, rows, {n: evidence.kept[at] for at, n in enumerate(names)})
    return raw


def _is_nested(table: pd.DataFrame) -> bool:
    columns = (column for _, column in table.items() if column.dtype == object)
    return any(isinstance(value, dict) for column in columns for value in column)


def tidied(script: Script, reader: Reader, expected: Expected, warnings: list[str]) -> RawTable:
    """Leaves a plain index, distinct names, and only the dtypes that a CSV could give."""
    index = script.table.index
    if not index.equals(pd.RangeIndex(len(index))) or any(index.names):
        is_positions = not any(index.names) and index.astype("str").str.isdigit().all()
        repeats = set(index.names) <= set(script.table.columns)
        script.run(f"df = df.reset_index({'drop=True' if is_positions or repeats else ''})")
    if _is_nested(script.table):
        _flatten(script)
    check_size(*script.table.shape)

    written = [
        " ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in script.table
    ]
    names, repeated = final_names(written, expected)
    rename_columns(script, names)
    conversions = {name: _plain_type(script.table[name]) for name in names}
    script.convert({name: found for name, found in conversions.items() if found})
    if spans := [name for name, found in conversions.items() if found is _SECONDS]:
        warnings.append(f"{counted(len(spans), 'duration')} became seconds: {listed(spans)}.")
    return RawTable(script.table, reader, warnings + repeated, script)


def _flatten(script: Script) -> None:
    """pandas puts nested fields last, and leaves an empty `user` beside `user.age`."""
    places = {str(name): place for place, name in enumerate(script.table)}
    script.run('df = pd.json_normalize(df.to_dict("records"))')
    flat = script.table
    parents = {str(name).partition(".")[0] for name in flat if str(name) not in places}
    parents |= {str(name).rpartition(".")[0] for name in flat}
    names = [name for name in flat if name not in parents or flat[name].count()]
    names.sort(key=lambda name: places.get(str(name), places.get(str(name).partition(".")[0], 0)))
    if names != list(flat):
        script.run(f"df = df[{wrapped(names)}]")


def rename_columns(script: Script, names: list[str]) -> None:
    columns = script.table.columns
    if list(columns) == names:
        return
    if [f"column_{name}" for name in columns] == names:
        script.run('df = df.add_prefix("column_")')
    elif [name.strip() for name in columns if isinstance(name, str)] == names:
        script.run("df.columns = df.columns.str.strip()")
    elif [str(name) for name in columns] == names:
        script.run('df.columns = df.columns.astype("str")')
    elif columns.is_unique and all(isinstance(name, str) for name in columns):
        changes = {old: new for old, new in zip(columns, names, strict=True) if old != new}
        script.run(f"df = df.rename(columns={wrapped(changes)})")
    else:
        script.run(f"df.columns = {wrapped(names)}")


_SECONDS = Conversion(".dt.total_seconds()")


def _plain_type(column: pd.Series) -> Conversion | None:
    dtype = column.dtype
    if dtype.kind == "m":
        return _SECONDS
    if dtype.kind == "M" and not isinstance(dtype, pd.ArrowDtype):
        return None if column.dt.unit == "us" else Conversion('.dt.as_unit("us")')
    gaps = column.hasnans
    inferred = pd.api.types.infer_dtype(column)
    if inferred == "boolean":
        plain = "boolean" if gaps else "bool"
    elif inferred in ("floating", "decimal", "mixed-integer-float"):
        plain = "float64"
    elif dtype.kind in "iu" and not (column > 2**63 - 1).any():
        plain = "float64" if gaps else "int64"
    elif inferred == "date":
        return Conversion('.astype("datetime64[us]")')
    elif inferred in ("bytes", "mixed", "mixed-integer"):
        return Conversion('.map(str, na_action="ignore")' + TO_TEXT)
    else:
        return None if dtype_name(column) == "str" else Conversion(TO_TEXT)
    return None if str(dtype) == plain else Conversion(f".astype({literal(plain)})")
