"""From a file to a table, and to the shortest plain pandas that gives it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from nbpilot_client.intake.cells import PANDAS_MARKERS
from nbpilot_client.intake.chunks.ahead import read_ahead
from nbpilot_client.intake.chunks.generator import LOAD_WHOLE, chunks_of, generator, spooled
from nbpilot_client.intake.chunks.spool import Spool
from nbpilot_client.intake.code import Conversion, Reader, Script, literal, wrapped
from nbpilot_client.intake.columns.examine import examine
from nbpilot_client.intake.columns.finding import Finding
from nbpilot_client.intake.errors import Refusal, listed
from nbpilot_client.intake.files.source import Source, identify
from nbpilot_client.intake.formats.read import read_raw
from nbpilot_client.intake.formats.typed import rename_columns
from nbpilot_client.intake.raw import Expected, Skimmed
from nbpilot_client.intake.size import Irregular, Portions
from nbpilot_protocols.profile import Spelling

_TRIAL_ROWS = 1000
_DTYPE_KINDS = {"number": "if", "nothing": "f", "boolean": "b", "datetime": "M", "text": ""}
_NO_INFINITIES = Conversion('.replace([float("inf"), float("-inf")], float("nan"))')


@dataclass(frozen=True)
class Loaded:
    table: pd.DataFrame | Spool
    code: str
    options: dict[str, Any]
    spellings: dict[str, Spelling]
    warnings: list[str]
    portions: Portions | None
    """Set if the file is big, and `table` is on disk."""


def load(file: Path, shown: str, expected: Expected) -> Loaded:
    source = identify(file, shown)
    try:
        return _load(source, expected, may_skim=True)
    except Irregular as cause:
        warning = f"The file is large, but was read into memory whole, since {cause}."
    loaded = _load(source, expected, may_skim=False)
    return replace(loaded, warnings=[warning, *loaded.warnings])


def _load(source: Source, expected: Expected, may_skim: bool) -> Loaded:
    raw = read_raw(source, expected, may_skim)
    findings = examine(raw, expected)
    reader, script, warnings, rows = raw.reader, raw.script, raw.warnings, len(raw.cells)
    skimmed = raw.skimmed and replace(raw.skimmed, evidence={})
    steps = raw.steps
    del raw  # As text, a big table is larger than it will be once loaded.
    pa.default_memory_pool().release_unused()

    handled: set[str] = set()
    if script is None:
        options, handled = _missing_options(findings)
        options |= _number_options(findings) if reader.function == "read_csv" else {}
        reader = replace(reader, options=reader.options | options)
        reader, script = _read(source, reader, findings, handled, None if skimmed else rows)
        for step in steps:
            script.run(step)
        if not skimmed:
            _check_rows(len(script.table), rows)

    conversions = {
        name: _conversion(finding, finding.gaps - handled)
        for name, finding in findings.items()
        if not _is_ready(script.table[name], finding, reader, handled)
    }
    script.convert({name: found for name, found in conversions.items() if found != Conversion()})
    table: pd.DataFrame | Spool
    if skimmed:
        table, infinite = _read_in_chunks(source, reader, script, findings, skimmed)
    else:
        _set_dtypes(script, _wanted_dtypes(script.table, findings))
        _set_dtypes(script, dict.fromkeys(_once_whole(script.table) if steps else [], "int64"))
        infinite = _with_infinities(script.table)
    script.convert(dict.fromkeys(infinite, _NO_INFINITIES))  # No model or statistic can use them.
    if skimmed:
        function = generator(reader, source.shown, script, skimmed.portions.chunk_rows)
        code = f"{function}\n\n\n{LOAD_WHOLE}"
    else:
        table, code = script.table, script.source

    for name, finding in findings.items():
        if finding.failures:  # Of a big file, only the evidence was counted.
            warnings.append(f"Column {name!r}: {'at least ' * bool(skimmed)}{finding.failures}.")
        warnings += finding.warnings
    if infinite:
        warnings.append(f"Infinite values became missing in {listed(infinite, 20)}.")
    spellings = {name: finding.spelling for name, finding in findings.items()}
    portions = skimmed.portions if skimmed else None
    return Loaded(table, code, reader.options, spellings, warnings, portions)


def _read_in_chunks(
    source: Source, reader: Reader, script: Script, findings: dict[str, Finding], skimmed: Skimmed
) -> tuple[Spool, list[str]]:
    """Runs `script` on every chunk. Also gives the columns that hold infinities."""
    wanted = _wanted_dtypes(script.table, findings)
    dtypes = {
        name: wanted.get(name, None if dtype.kind in "if" else str(dtype))
        for name, dtype in zip(findings, script.table.dtypes, strict=True)
    }
    function = generator(reader, source.path, script, skimmed.portions.chunk_rows)
    with read_ahead(chunks_of(function)) as chunks:
        spool, unsettled, infinite = spooled(chunks, dtypes)
    _check_rows(len(spool), skimmed.rows)
    if unsettled:
        script.run(f"df = df.astype({wrapped({name: spool.dtypes[name] for name in unsettled})})")
    return spool, infinite


def _check_rows(found: int, expected: int) -> None:
    if found != expected:
        raise Refusal("its quoting or line ends are inconsistent, so its rows cannot be told apart")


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
    source: Source,
    reader: Reader,
    findings: dict[str, Finding],
    handled: set[str],
    rows: int | None,
) -> tuple[Reader, Script]:
    """Asks for text wherever pandas, left to itself, is seen to misread a column.

    Without `rows`, only a trial is read. Text is then always asked for, since pandas guesses
    anew in each chunk.
    """
    as_text: dict[Any, type] = {}
    is_trial = rows is None or rows > _TRIAL_ROWS
    while True:
        table = reader.run(source.path, **({"nrows": _TRIAL_ROWS} if is_trial else {}))
        misread = {
            label: str
            for (label, column), finding in zip(table.items(), findings.values(), strict=True)
            if label not in as_text
            and (column.dtype != "str" or rows is None)
            and not _is_ready(column, finding, reader, handled)
        }
        if not misread and (not is_trial or rows is None):
            break
        as_text |= misread
        is_trial = rows is None
        if as_text:
            # Only text and integer labels can be written as literals.
            is_all = len(as_text) == len(findings) > 3
            spellable = all(isinstance(label, str | int) for label in as_text)
            dtype = as_text if spellable and not is_all else str
            reader = replace(reader, options=reader.options | {"dtype": dtype})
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


def _wanted_dtypes(table: pd.DataFrame, findings: dict[str, Finding]) -> dict[str, str]:
    """For the columns whose dtype is not left to the reader."""
    wanted = {}
    for (name, finding), dtype in zip(findings.items(), table.dtypes, strict=True):
        if finding.spelling.holds == "datetime":
            wanted[name] = str(dtype).replace(f"[{table[name].dt.unit}", "[us")
        elif finding.spelling.holds == "number" and dtype.kind not in "if":
            wanted[name] = "float64"
        elif finding.dtype:
            wanted[name] = finding.dtype
    return wanted


def _set_dtypes(script: Script, wanted: dict[str, str]) -> None:
    if changes := {n: dtype for n, dtype in wanted.items() if str(script.table[n].dtype) != dtype}:
        script.run(f"df = df.astype({wrapped(changes)})")


def _once_whole(table: pd.DataFrame) -> list[str]:
    """The columns that are floats only because of gaps that have since been filled or cut."""
    floats = table.select_dtypes("float")
    return [
        str(n) for n, column in floats.items() if ((column % 1 == 0) & (column.abs() < 2**53)).all()
    ]


def _with_infinities(table: pd.DataFrame) -> list[str]:
    floats = table.select_dtypes("float")
    return [str(name) for name, column in floats.items() if np.isinf(column.to_numpy()).any()]
