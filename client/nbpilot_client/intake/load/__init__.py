"""From a file to a table, and to the shortest plain pandas that gives it."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from nbpilot_client.intake.chunks.ahead import read_ahead
from nbpilot_client.intake.chunks.generator import LOAD_WHOLE, chunks_of, generator, spooled
from nbpilot_client.intake.chunks.spool import Spool
from nbpilot_client.intake.code import Conversion, Reader, Script
from nbpilot_client.intake.columns.companions import Companions
from nbpilot_client.intake.columns.examine import examine
from nbpilot_client.intake.columns.finding import Finding
from nbpilot_client.intake.columns.given import check_choices, chosen_kind
from nbpilot_client.intake.dtypes import dtype_name
from nbpilot_client.intake.errors import Refusal, cut, listed
from nbpilot_client.intake.files.source import Source, identify
from nbpilot_client.intake.formats.read import read_raw
from nbpilot_client.intake.load.converting import (
    convert_columns,
    once_whole,
    set_dtypes,
    wanted_dtypes,
    with_infinities,
)
from nbpilot_client.intake.load.reading import read_with_findings
from nbpilot_client.intake.raw import Expected, Skimmed, Variable
from nbpilot_client.intake.size import Irregular, Portions
from nbpilot_protocols.profile import ReadAs, Spelling

_MAX_DESCRIPTION = 200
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
    companions: dict[str, Companions]
    """By the column that they go with."""
    known: dict[str, dict[str, Any]]
    """For each column, the fields of its profile that its values do not show."""
    read_with: ReadAs


def load(file: Path, shown: str, expected: Expected) -> Loaded:
    check_choices(expected.read_as)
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
    steps, variables, read_with, origin = raw.steps, raw.variables, raw.read_with, raw.origin
    del raw  # As text, a big table is larger than it will be once loaded.
    pa.default_memory_pool().release_unused()

    handled: set[str] = set()
    if script is None:
        known_rows = None if skimmed else rows
        reader, script, handled = read_with_findings(source, reader, findings, known_rows)
        for step in steps:
            script.run(step)
        if not skimmed:
            _check_rows(len(script.table), rows)

    companions = {  # A model takes none.
        name: Companions() if expected.every_row else Companions.of(name, finding, findings)
        for name, finding in findings.items()
    }
    convert_columns(script, findings, companions, reader, handled)
    wanted = wanted_dtypes(script.table, findings)
    wanted |= {name: dtype for each in companions.values() for name, dtype in each.dtypes.items()}
    table: pd.DataFrame | Spool
    if skimmed:
        table, infinite = _read_in_chunks(source, reader, script, wanted, skimmed)
    else:
        wanted |= dict.fromkeys(once_whole(script.table) if steps else [], "int64")
        set_dtypes(script, {n: d for n, d in wanted.items() if dtype_name(script.table[n]) != d})
        infinite = with_infinities(script.table)
    script.convert(dict.fromkeys(infinite, _NO_INFINITIES))  # No model or statistic can use them.
    if skimmed:
        function = generator(reader, source.shown, script, skimmed.portions.chunk_rows)
        code = f"{function}\n\n\n{LOAD_WHOLE}"
    else:
        table, code = script.table, script.source

    for name, finding in findings.items():
        warnings += finding.warnings
        warnings += companions[name].notes(name, finding, are_all_counted=not skimmed)
    if infinite:
        warnings.append(f"Infinite values became missing in {listed(infinite, 20)}.")
    spellings = {name: finding.spelling for name, finding in findings.items()}
    portions = skimmed.portions if skimmed else None
    known = {
        name: _known(finding, companions[name], variables.get(name))
        | ({"kind": kind} if (kind := chosen_kind(name, expected.read_as)) else {})
        for name, finding in findings.items()
    }
    if origin:
        is_text = spellings[origin].holds == "text"
        known[origin] = (
            {"is_origin": True} | ({"kind": "category"} if is_text else {}) | known[origin]
        )
    return Loaded(
        table, code, reader.options, spellings, warnings, portions, companions, known, read_with
    )


def _known(finding: Finding, companions: Companions, variable: Variable | None) -> dict[str, Any]:
    known: dict[str, Any] = {"spelt": finding.spelt, "instants": companions.instants}
    if variable:
        known["description"] = variable.description and cut(variable.description, _MAX_DESCRIPTION)
        known["codes"] = variable.codes if finding.spelling.holds == "text" else {}
    return known


def _read_in_chunks(
    source: Source, reader: Reader, script: Script, wanted: dict[str, str], skimmed: Skimmed
) -> tuple[Spool, list[str]]:
    """Runs `script` on every chunk. Also gives the columns that hold infinities."""
    dtypes = {
        str(name): wanted.get(str(name), None if column.dtype.kind in "if" else dtype_name(column))
        for name, column in script.table.items()
    }
    function = generator(reader, source.path, script, skimmed.portions.chunk_rows)
    with read_ahead(chunks_of(function)) as chunks:
        spool, unsettled, infinite = spooled(chunks, dtypes)
    _check_rows(len(spool), skimmed.rows)
    set_dtypes(script, {name: spool.dtypes[name] for name in unsettled})
    return spool, infinite


def _check_rows(found: int, expected: int) -> None:
    if found != expected:
        raise Refusal("its quoting or line ends are inconsistent, so its rows cannot be told apart")
