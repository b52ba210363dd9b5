"""From a file to a table, and to the shortest plain pandas that gives it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from nbpilot_client.intake.cells import PANDAS_MARKERS
from nbpilot_client.intake.code import Conversion, Reader, Script, literal, wrapped
from nbpilot_client.intake.columns import examine
from nbpilot_client.intake.errors import Refusal, listed
from nbpilot_client.intake.finding import Finding
from nbpilot_client.intake.formats import read_raw
from nbpilot_client.intake.raw import Expected
from nbpilot_client.intake.source import Source, identify
from nbpilot_client.intake.typed import rename_columns
from nbpilot_protocols.profile import Spelling

_TRIAL_ROWS = 1000
_DTYPE_KINDS = {"number": "if", "nothing": "f", "boolean": "b", "datetime": "M", "text": ""}


@dataclass(frozen=True)
class Loaded:
    table: pd.DataFrame
    code: str
    options: dict[str, Any]
    spellings: dict[str, Spelling]
    warnings: list[str]


def load(file: Path, shown: str, expected: Expected) -> Loaded:
    source = identify(file, shown)
    raw = read_raw(source, expected)
    findings = examine(raw, expected)
    reader, script, warnings, rows = raw.reader, raw.script, raw.warnings, len(raw.cells)
    del raw  # As text, a big table is larger than it will be once loaded.
    pa.default_memory_pool().release_unused()

    handled: set[str] = set()
    if script is None:
        options, handled = _missing_options(findings)
        options |= _number_options(findings) if reader.function == "read_csv" else {}
        reader = Reader(reader.function, reader.options | options)
        reader, script = _read(source, reader, findings, handled, rows)
    if len(script.table) != rows:
        raise Refusal("its quoting or line ends are inconsistent, so its rows cannot be told apart")

    conversions = {
        name: _conversion(finding, finding.gaps - handled)
        for name, finding in findings.items()
        if not _is_ready(script.table[name], finding, reader, handled)
    }
    script.convert({name: found for name, found in conversions.items() if found != Conversion()})
    _settle_dtypes(script, findings)
    warnings += [warning for finding in findings.values() for warning in finding.warnings]
    warnings += _mask_infinities(script)
    spellings = {name: finding.spelling for name, finding in findings.items()}
    return Loaded(script.table, script.source, reader.options, spellings, warnings)


def _missing_options(findings: dict[str, Finding]) -> tuple[dict[str, Any], set[str]]:
    """The reader handles the markers that are a value in no column; and which those are."""
    kept = set[str]().union(*(finding.kept for finding in findings.values()))
    handled = set[str]().union(*(finding.gaps for finding in findings.values())) - kept
    if kept & PANDAS_MARKERS:
        return {"keep_default_na": False, "na_values": sorted(handled | {""})}, handled
    extra = sorted(handled - PANDAS_MARKERS)
    return ({"na_values": extra} if extra else {}), handled


def _number_options(findings: dict[str, Finding]) -> dict[str, str]:
    """Marks go to the reader only if they suit every column that it could parse."""
    marks = [finding.marks for finding in findings.values() if finding.marks]
    decimals = {decimal for decimal, _ in marks if decimal}
    if len(decimals) != 1:
        return {}
    options = {"decimal": ","} if decimals == {","} else {}
    thousands = next((mark for _, mark in marks if mark), None)
    return options | ({"thousands": thousands} if thousands else {})


def _read(
    source: Source, reader: Reader, findings: dict[str, Finding], handled: set[str], rows: int
) -> tuple[Reader, Script]:
    """Asks for text wherever pandas, left to itself, is seen to misread a column."""
    as_text: dict[Any, type] = {}
    is_trial = rows > _TRIAL_ROWS
    while True:
        table = reader.run(source.path, **({"nrows": _TRIAL_ROWS} if is_trial else {}))
        misread = {
            label: str
            for (label, column), finding in zip(table.items(), findings.values(), strict=True)
            if label not in as_text
            and column.dtype != "str"
            and not _is_ready(column, finding, reader, handled)
        }
        if not misread and not is_trial:
            break
        as_text |= misread
        is_trial = False
        if as_text:
            # Only text and integer labels can be written as literals.
            is_all = len(as_text) == len(findings) > 3
            spellable = all(isinstance(label, str | int) for label in as_text)
            dtype = as_text if spellable and not is_all else str
            reader = Reader(reader.function, reader.options | {"dtype": dtype})
    script = Script(reader.source(source.shown), table)
    rename_columns(script, list(findings))
    return reader, script


def _is_ready(column: pd.Series, finding: Finding, reader: Reader, handled: set[str]) -> bool:
    """Whether the reader alone gave the column what it holds."""
    if finding.marks is None or finding.gaps - handled:
        return False
    decimal, thousands = finding.marks
    options = reader.options
    if decimal not in (None, options.get("decimal", ".")):
        return False
    if thousands not in (None, options.get("thousands")):
        return False
    holds = finding.spelling.holds
    if holds == "boolean" and column.dtype == object:
        return pd.api.types.infer_dtype(column) == "boolean"
    return column.dtype.kind in _DTYPE_KINDS[holds]


def _conversion(finding: Finding, gaps: set[str]) -> Conversion:
    """`gaps` are the markers that the reader left in the column."""
    conversion = finding.conversion
    if not gaps:
        return conversion
    if conversion.parser and "float64" not in conversion.methods:
        return replace(conversion, options=conversion.options | {"errors": "coerce"})
    return replace(
        conversion, methods=f".replace({literal(sorted(gaps))}, None){conversion.methods}"
    )


def _settle_dtypes(script: Script, findings: dict[str, Finding]) -> None:
    wanted = {}
    for name, finding in findings.items():
        dtype, holds = script.table[name].dtype, finding.spelling.holds
        target = finding.dtype
        if holds == "datetime":
            target = str(dtype).replace(f"[{script.table[name].dt.unit}", "[us")
        elif holds == "number" and dtype.kind not in "if":
            target = "float64"
        if target not in (None, str(dtype)):
            wanted[name] = target
    if wanted:
        script.run(f"df = df.astype({wrapped(wanted)})")


def _mask_infinities(script: Script) -> list[str]:
    """No model or statistic can use them."""
    names = [
        str(name)
        for name, column in script.table.items()
        if column.dtype.kind == "f" and np.isinf(column.to_numpy()).any()
    ]
    mask = Conversion('.replace([float("inf"), float("-inf")], float("nan"))')
    script.convert(dict.fromkeys(names, mask))
    return [f"Infinite values became missing in {listed(names, 20)}."] if names else []
