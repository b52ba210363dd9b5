"""JSON and JSON Lines."""

import itertools
import json
import re
from typing import Any

from nbpilot_client.intake.cells import is_word
from nbpilot_client.intake.code import Reader, Script, literal
from nbpilot_client.intake.errors import Refusal, listed
from nbpilot_client.intake.files.source import Source
from nbpilot_client.intake.formats.typed import tidied
from nbpilot_client.intake.raw import Expected, RawTable, check_size

# Left to itself, `read_json` turns "02134" into 2134 and rounds the last digit.
_AS_WRITTEN = {"dtype": False, "precise_float": True}

# pandas 2 converts columns of these names to dates all the same, and pandas 3 has retired the
# option that stops it. Records that are read as a series are left alone by both.
_DATE_NAME = re.compile(r'(?i)"([^"]*_(at|time)|timestamp[^"]*|modified|date|datetime)"\s*:')
_AS_SERIES = {"typ": "series"}
_FROM_RECORDS = "df = pd.DataFrame(df.tolist())"
_MAX_DEPTH = 100
_TOO_DEEP = f"its JSON is nested too deeply, past the limit of {_MAX_DEPTH} levels"


def looks_like_json(head: str) -> bool:
    return bool(re.match(r'\s*(\{\s*["}]|\[\s*([\[{"\]]|-?[\d.]+\s*(,|\]\s*$)))', head))


def read_json(source: Source, head: str, options: dict[str, Any], expected: Expected) -> RawTable:
    if _depth(head[:100_000]) > _MAX_DEPTH:
        raise Refusal(_TOO_DEEP)
    try:
        return _read(source, head, options, expected)
    except RecursionError:
        raise Refusal(_TOO_DEEP) from None


def _depth(text: str) -> int:
    brackets = re.findall(r"[\[\]{}]", re.sub(r'(?s)"(?:[^"\\]|\\.?)*(?:"|\Z)', "", text))
    return max(itertools.accumulate(1 if mark in "[{" else -1 for mark in brackets), default=0)


def _read(source: Source, head: str, options: dict[str, Any], expected: Expected) -> RawTable:
    if head.startswith("\ufeff") and "encoding" not in options:
        options = options | {"encoding": "utf-8-sig"}
    steps: list[str] = []
    warnings: list[str] = []
    if _is_json_lines(source, head.lstrip("\ufeff")):
        options = {"lines": True} | options
        first = json.loads(head.lstrip("\ufeff").strip().partition("\n")[0])
    else:
        try:
            document = json.loads(_decoded(source, options))
        except json.JSONDecodeError as error:
            raise Refusal(f"it is not valid JSON ({error})") from error
        shape, steps, warnings = _shape(document)
        options = shape | options
        first = document[0] if isinstance(document, list) else None
    if isinstance(first, dict | list):
        check_size(1, len(first) or 1)
    if isinstance(first, dict) and _DATE_NAME.search(head[:100_000]):
        options, steps = _AS_SERIES | options, [_FROM_RECORDS]
    reader = Reader("read_json", options | _AS_WRITTEN)
    try:
        loaded = reader.run(source.path)
    except (ValueError, TypeError) as error:
        if "depth limit" in str(error):
            raise Refusal(_TOO_DEEP) from error
        if options.get("lines"):
            _refuse_broken_line(_decoded(source, options))
        raise
    script = Script(reader.source(source.shown), loaded)
    for step in steps:
        script.run(step)
    return tidied(script, reader, expected, warnings)


def _decoded(source: Source, options: dict[str, Any]) -> str:
    return b"".join(source.blocks()).decode(options.get("encoding", "utf-8"))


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
            return _AS_SERIES, ["df = pd.DataFrame(df[1:].tolist(), columns=df[0])"], []
        return {}, [], []
    if {"columns", "data"} <= document.keys() <= {"columns", "data", "index"}:
        return {"orient": "split"}, [], []
    if found := _record_lists(document):
        keys = max(found, key=found.__getitem__)
        subject = "df" + "".join(f"[{literal(key)}]" for key in keys)
        others = [key for key in document if key != keys[0]]
        rest = f" and left out {listed(others)}" if others else ""
        warning = f"Read the records under {'.'.join(keys)!r}{rest}."
        return _AS_SERIES, [f"df = pd.DataFrame({subject})"], [warning]
    values = list(document.values())
    if all(isinstance(value, list) for value in values):
        return {}, [], []
    if all(isinstance(value, dict) for value in values):
        if all(key.isdigit() for key in values[0]) or _columns_are_uniform(values):
            return {"convert_axes": False}, [], []
        return {"orient": "index", "convert_axes": False}, [], []
    return _AS_SERIES, ["df = pd.DataFrame([df.to_dict()])"], []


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
