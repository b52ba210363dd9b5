"""Converts what the reader could not, and settles the dtypes."""

from dataclasses import replace

import numpy as np
import pandas as pd

from nbpilot_client.intake.code import TO_TEXT, Conversion, Reader, Script, literal, wrapped
from nbpilot_client.intake.columns.companions import Companions
from nbpilot_client.intake.columns.finding import Finding
from nbpilot_client.intake.dtypes import dtype_name
from nbpilot_client.intake.load.reading import is_ready


def convert_columns(
    script: Script,
    findings: dict[str, Finding],
    companions: dict[str, Companions],
    reader: Reader,
    handled: set[str],
) -> None:
    alone = {}
    for name, finding in findings.items():
        if is_ready(script.table[name], finding, reader, handled):
            continue
        conversion, tidying = finding.conversion, finding.tidying
        if gaps := sorted(finding.gaps - handled):  # The markers that the reader left in it.
            is_lenient = conversion.parser and "float64" not in conversion.methods
            if is_lenient and not companions[name].written:
                conversion = replace(conversion, options=conversion.options | {"errors": "coerce"})
            else:
                tidying = f".mask(lambda cells: cells.isin({literal(gaps)})){tidying}"
        if companions[name].dtypes:
            companions[name].convert(script, name, finding, tidying, conversion)
        elif (conversion := conversion.after(tidying)) != Conversion():
            alone[name] = conversion
    script.convert(alone)


def wanted_dtypes(table: pd.DataFrame, findings: dict[str, Finding]) -> dict[str, str]:
    """For the columns whose dtype is not left to the reader."""
    wanted = {}
    dtypes = table.dtypes.to_dict()
    for name, finding in findings.items():
        if finding.spelling.holds == "datetime":
            wanted[name] = dtype_name(table[name]).replace(f"[{table[name].dt.unit}", "[us")
        elif finding.spelling.holds == "number" and dtypes[name].kind not in "if":
            wanted[name] = "float64"
        elif finding.dtype:
            wanted[name] = finding.dtype
    return wanted


def set_dtypes(script: Script, changes: dict[str, str]) -> None:
    script.convert({name: Conversion(TO_TEXT) for name in changes if changes[name] == "str"})
    if others := {name: dtype for name, dtype in changes.items() if dtype != "str"}:
        script.run(f"df = df.astype({wrapped(others)})")


def once_whole(table: pd.DataFrame) -> list[str]:
    """The columns that are floats only because of gaps that have since been filled or cut."""
    floats = table.select_dtypes("float")
    return [
        str(n) for n, column in floats.items() if ((column % 1 == 0) & (column.abs() < 2**53)).all()
    ]


def with_infinities(table: pd.DataFrame) -> list[str]:
    floats = table.select_dtypes("float")
    return [str(name) for name, column in floats.items() if np.isinf(column.to_numpy()).any()]
