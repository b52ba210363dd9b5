"""Has the reader do all that it can do right: gaps, marks and plain types."""

from dataclasses import replace
from typing import Any

import pandas as pd

from nbpilot_client.intake.cells import PANDAS_MARKERS
from nbpilot_client.intake.code import Reader, Script
from nbpilot_client.intake.columns.finding import Finding
from nbpilot_client.intake.dtypes import dtype_name
from nbpilot_client.intake.files.source import Source
from nbpilot_client.intake.formats.typed import rename_columns

_TRIAL_ROWS = 1000
_DTYPE_KINDS = {"number": "if", "nothing": "f", "boolean": "b", "datetime": "M", "text": ""}


def read_with_findings(
    source: Source, reader: Reader, findings: dict[str, Finding], rows: int | None
) -> tuple[Reader, Script, set[str]]:
    """Also gives the markers that the reader takes for gaps."""
    options, handled = _missing_options(findings)
    options |= _number_options(findings) if reader.function == "read_csv" else {}
    reader = replace(reader, options=reader.options | options)
    return *_read(source, reader, findings, handled, rows), handled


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
            and (rows is None or not column.count() or dtype_name(column) != "str")
            and not is_ready(column, finding, reader, handled)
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


def is_ready(column: pd.Series, finding: Finding, reader: Reader, handled: set[str]) -> bool:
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
