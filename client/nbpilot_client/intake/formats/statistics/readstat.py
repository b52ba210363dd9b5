"""Calls of the ReadStat library, with its failures put in plain words."""

import json
import re
import subprocess
import sys
from mmap import ACCESS_READ, mmap
from pathlib import Path
from typing import Any

import pandas as pd

from nbpilot_client.intake.errors import Refusal
from nbpilot_client.intake.files.source import Source

_NAMES = {"dta": "Stata", "sav": "SPSS", "por": "SPSS"}
_ICONV = {"mac_roman": "macintosh", "mac-roman": "macintosh", "latin-1": "latin1"}
_XPORT_RECORD = 80
_XPORT_TABLE = rb"HEADER RECORD\*{7}MEMB"

_TRIAL = """
import contextlib, json, sys, pyreadstat
function, path, options = json.load(sys.stdin)
with contextlib.suppress(Exception):
    getattr(pyreadstat, function)(path, output_format="dict", **options)
"""
_TRIAL_ROWS = 1000


class WrongEncoding(Refusal):
    pass


def read(source: Source, **options: Any) -> tuple[pd.DataFrame, Any]:
    """The table and the library's metadata."""
    import pyreadstat  # Other files should not wait for it.

    if source.format == "xport":
        _check_transport(source)
    program = _NAMES.get(source.format, "SAS")
    if not survives(source, options):
        raise Refusal(f"this {program} file is damaged (it crashes the library that reads it)")
    try:
        table, meta = getattr(pyreadstat, f"read_{source.format}")(source.path, **options)
    except (UnicodeDecodeError, pyreadstat.ReadstatError, pyreadstat.PyreadstatError) as error:
        if isinstance(error, UnicodeDecodeError) or "encoding" in str(error):
            encoding = options.get("encoding", "the encoding that it states")
            raise WrongEncoding(f"its text is not in {encoding}") from None
        raise Refusal(f"this {program} file is damaged or cut short ({error})") from None
    return table, meta


def survives(source: Source, options: dict[str, Any]) -> bool:
    """A damaged codebook can crash the library, so the file's start is tried in another process."""
    limit = {} if source.format == "sas7bcat" else {"row_limit": _TRIAL_ROWS}
    call = json.dumps([f"read_{source.format}", source.path, options | limit]).encode()
    # Not with the current folder on its path: a `json.py` there would be run.
    trial = subprocess.run(
        [sys.executable, "-c", _TRIAL], input=call, capture_output=True, cwd=Path(__file__).parent
    )
    return trial.returncode in (0, 1)  # A crash gives a signal, or on Windows a larger code.


def encoding_name(python_name: str) -> str:
    return _ICONV.get(python_name, python_name).replace("_", "-")


def _check_transport(source: Source) -> None:
    """It states no count of rows, and the library would read a second table as rows."""
    with Path(source.path).open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as whole:
        if len(whole) % _XPORT_RECORD:
            raise Refusal("this SAS file is damaged or cut short (its last record is incomplete)")
        if (tables := len(re.findall(_XPORT_TABLE, whole))) > 1:
            raise Refusal(f"it holds {tables} SAS tables; export each to a file of its own")
