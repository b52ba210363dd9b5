"""Formats that carry their own types: JSON, JSON Lines, Parquet and Feather."""

import json
import re
from typing import Any

import pandas as pd

from nbpilot_client.intake import size
from nbpilot_client.intake.cells import is_word
from nbpilot_client.intake.chunks.generator import chunks_of, generator
from nbpilot_client.intake.code import Conversion, Reader, Script, literal, wrapped
from nbpilot_client.intake.errors import Refusal, counted, listed
from nbpilot_client.intake.files.source import Source
from nbpilot_client.intake.formats.evidence import Evidence
from nbpilot_client.intake.formats.skim import skim_parquet
from nbpilot_client.intake.raw import Expected, RawTable, Skimmed, check_size, final_names

# Left to itself, `read_json` turns "02134" into 2134 and rounds the last digit.
_AS_WRITTEN = {"dtype": False, "precise_float": True}


def looks_like_json(head: str) -> bool:
    return bool(re.match(r'\s*(\{\s*["}]|\[\s*([\[{"\]]|-?[\d.]+\s*(,|\]\s*$)))', head))


def read_columnar(source: Source, expected: Expected, may_skim: bool) -> RawTable:
    reader = Reader(f"read_{source.format}", {})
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


def read_json(source: Source, head: str, options: dict[str, Any], expected: Expected) -> RawTable:
    if head.startswith("\ufeff") and "encoding" not in options:
        options = options | {"encoding": "utf-8-sig"}
    steps: list[str] = []
    warnings: list[str] = []
    if _is_json_lines(source, head.lstrip("\ufeff")):
        options = {"lines": True} | options
    else:
        try:
            document = json.loads(_decoded(source, options))
        except json.JSONDecodeError as error:
            raise Refusal(f"it is not valid JSON ({error})") from error
        shape, steps, warnings = _shape(document)
        options = shape | options
    reader = Reader("read_json", options | _AS_WRITTEN)
    try:
        loaded = reader.run(source.path)
    except (ValueError, TypeError):
        if options.get("lines"):
            _refuse_broken_line(_decoded(source, options))
        raise
    script = Script(reader.source(source.shown), loaded)
    for step in steps:
        script.run(step)
    return tidied(script, reader, expected, warnings)


def _decoded(source: Source, options: dict[str, Any]) -> str:
    return b"".join(source.blocks()).decode(options.get("encoding", "utf-8"), "replace")


def _refuse_broken_line(text: str) -> None:
    for number, line in enumerate(text.split("\n"), start=1):
        try:
            json.loads(line.strip() or "{}")
        except json.JSONDecodeError as error:
            raise Refusal(f"line {number} is not valid JSON ({error.msg})") from None


def _is_json_lines(source: Source, head: str) -> bool:
    first, _, rest = head.strip().partition("\n")
    try:
        record = json.loads(first)
    except json.JSONDecodeError:
        return False
    return bool(rest) or (
        isinstance(record, dict) and bool(re.search(r"\.(jsonl|ndjson)", source.shown))
    )


def _shape(document: Any) -> tuple[dict[str, Any], list[str], list[str]]:
    """The reader's options, the steps from what it gives to a table, and warnings."""
    if not document:
        raise Refusal("it is empty")
    if isinstance(document, list):
        if len({type(row) for row in document}) > 1:
            raise Refusal("its JSON list mixes records with other values")
        if _starts_with_names(document):
            return {"typ": "series"}, ["df = pd.DataFrame(df[1:].tolist(), columns=df[0])"], []
        return {}, [], []
    if {"columns", "data"} <= document.keys() <= {"columns", "data", "index"}:
        return {"orient": "split"}, [], []
    if found := _record_lists(document):
        keys = max(found, key=found.__getitem__)
        subject = "df" + "".join(f"[{literal(key)}]" for key in keys)
        others = [key for key in document if key != keys[0]]
        rest = f" and left out {listed(others)}" if others else ""
        warning = f"Read the records under {'.'.join(keys)!r}{rest}."
        return {"typ": "series"}, [f"df = pd.DataFrame({subject})"], [warning]
    values = list(document.values())
    if all(isinstance(value, list) for value in values):
        return {}, [], []
    if all(isinstance(value, dict) for value in values):
        if all(key.isdigit() for key in values[0]) or _columns_are_uniform(values):
            return {"convert_axes": False}, [], []
        return {"orient": "index", "convert_axes": False}, [], []
    return {"typ": "series"}, ["df = pd.DataFrame([df.to_dict()])"], []


def _starts_with_names(rows: list[Any]) -> bool:
    first = rows[0]
    return isinstance(first, list) and all(isinstance(n, str) and is_word(n) for n in first)


def _columns_are_uniform(objects: list[dict[str, Any]]) -> bool:
    """Whether each object looks like a column, of one type, rather than like a record."""
    types = [{type(value) for value in one.values() if value is not None} for one in objects]
    return all(len(found) <= 1 for found in types) and len(objects[0]) > len(objects)


def _record_lists(document: dict[str, Any], depth: int = 3) -> dict[tuple[str, ...], int]:
    """The length of each list of objects, by the keys that lead to it."""
    found: dict[tuple[str, ...], int] = {}
    for key, value in document.items():
        if isinstance(value, list) and value and all(isinstance(row, dict) for row in value):
            found[key,] = len(value)
        elif isinstance(value, dict) and depth and key != "schema":
            found |= {(key, *keys): n for keys, n in _record_lists(value, depth - 1).items()}
    return found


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
        return Conversion('.map(str, na_action="ignore").astype("str")')
    else:
        plain = "str"
    return None if str(dtype) == plain else Conversion(f".astype({literal(plain)})")
