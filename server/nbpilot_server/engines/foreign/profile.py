"""The first cell, which loads the data and prints its profile, and the reading of that profile."""

import csv
import io
import json
import re
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

from nbpilot_protocols.goals import read_goals
from nbpilot_protocols.profile import ColumnKind, ColumnProfile, FileProfile
from nbpilot_protocols.request import Request, Run
from nbpilot_protocols.shapes import as_state_file
from nbpilot_server import naming
from nbpilot_server.analyses.render import Source, literal, render
from nbpilot_server.engines.foreign import asked
from nbpilot_server.engines.foreign.verdict import is_live

LEAST_ROOM, MOST_ROOM = 600, 5000

_STATE_LIMIT = 18_600
_TRANSITION = 340  # characters of one in the client's history
_TRANSITIONS_AHEAD = 8  # to add and run the cell, and to run it again if the backend loses it
_MARGIN = 900
_COPIES = 3  # the client holds an output as an effect, and twice in its cell

_HEADING = re.compile(r"Profile of \((\d+), (\d+)\), DuckDB (True|False)\r?\n.*\n")
_READERS = {
    **dict.fromkeys([".xlsx", ".xls"], "pd.read_excel({}, dtype=str, keep_default_na=False)"),
    ".parquet": "pd.read_parquet({})",
    ".json": "pd.read_json({}, dtype=False, convert_dates=False)",
    ".jsonl": "pd.read_json({}, dtype=False, convert_dates=False, lines=True)",
    ".dta": "pd.read_stata({})",
}
_DTYPES = {"i": "int64", "u": "uint64", "f": "float64", "M": "datetime64[ns]", "O": "str"}
_ENOUGH_ROWS = 20


@dataclass(frozen=True)
class Profiled:
    run: Run
    untold: int = 0
    """How many columns the profile had no room for."""


def cell(request: Request) -> str:
    return _source(request, min(max(room(request), LEAST_ROOM), MOST_ROOM))


def room(request: Request) -> int:
    """How long the profile may be, if the client is still to send it."""
    state = len(json.dumps(as_state_file(request.observation)))
    ahead = _TRANSITION * _TRANSITIONS_AHEAD * is_live(request)
    cell = len(json.dumps(_source(request, MOST_ROOM)))
    return (_STATE_LIMIT - state - ahead - cell - _MARGIN) // _COPIES


def found_in(printed: str) -> str:
    """The profile, without any warnings before it."""
    heading = _HEADING.search(printed)
    return printed[heading.start() :] if heading and _lines(printed[heading.end() :]) else ""


def read(request: Request, profile: str) -> Profiled:
    """The run as our own client would have sent it."""
    problem = asked.problem(request)
    run = request.run or Run(problem=problem, goals=read_goals(problem))
    if not (heading := _HEADING.match(profile)):
        return Profiled(run)
    rows, width = int(heading[1]), int(heading[2])
    columns = [_column(line) for line in _lines(profile[heading.end() :])]
    columns = [c.replace(kind=_kind(c, rows - c.missing, c is columns[0])) for c in columns]
    [path, *others] = asked.paths(request) or ["data"]
    warnings = ["Files with the same columns are stacked in df. Each is in `tables`, by path."]
    file = FileProfile(
        path=path, rows=rows, columns=columns, load_code="", warnings=warnings * bool(others)
    )
    options = run.options.replace(duckdb=heading[3] == "True", lightgbm=False)
    return Profiled(run.replace(files=[file], options=options), width - len(columns))


def _source(request: Request, room: int) -> str:
    problem, tables = asked.problem(request), {p: _reading(p) for p in asked.paths(request)}
    return render(
        "nbpilot_server.engines.foreign:profile",
        any(reading.startswith("read(") for reading in tables.values()) and "text",
        "several" if len(tables) > 1 else "one",
        table=next(iter(tables.values())),
        tables=tables,
        encoding="gb18030" if re.search("[\u4e00-\u9fff]", problem) else "cp1252",
        asked=problem.lower(),
        room=room,
    )


def _reading(path: str) -> Source:
    reader = _READERS.get(PurePosixPath(path).suffix.lower())
    return Source((f"tidy({reader})" if reader else "read({})").format(literal(path)))


def _lines(text: str) -> list[list[str]]:
    lines = csv.reader(io.StringIO(text, newline=""))
    return [
        line
        for line in lines
        if len(line) >= 6
        and len(line) % 2 == 0
        and line[1] in _DTYPES
        and all(count.isdigit() for count in [*line[2:4], *line[7::2]])
    ]


def _column(line: list[str]) -> ColumnProfile:
    name, letter, missing, distinct, low, high, *pairs = line
    dtype = "float64" if letter == "i" and int(missing) else _DTYPES[letter]
    counts = [(_value(v, dtype), int(n)) for v, n in zip(pairs[::2], pairs[1::2], strict=True)]
    ends = [] if letter == "O" or distinct == "0" else [_value(low, dtype), _value(high, dtype)]
    return ColumnProfile(
        name=name,
        kind="category",
        dtype=dtype,
        missing=int(missing),
        distinct=int(distinct),
        examples=[value for value, _ in counts[:5]] or ends,
        min=ends[0] if ends else None,
        max=ends[1] if ends else None,
        whole=None if letter in "MO" else letter != "f",
        counts=counts,
    )


def _value(text: str, dtype: str) -> Any:
    if "int" in dtype:
        return int(text.removesuffix(".0"))
    if dtype == "float64":
        return float(text)
    return text if dtype == "str" else text.replace(" ", "T")


def _kind(column: ColumnProfile, rows: int, is_first: bool) -> ColumnKind:
    if column.dtype.startswith("datetime"):
        return "datetime"
    is_unique = column.distinct >= max(0.9 * rows, 2)
    if column.dtype == "str":
        return "identifier" if is_unique and rows >= _ENOUGH_ROWS else "category"
    if column.whole and naming.is_named_as_id(column.name):
        return "identifier" if is_unique else "category"
    counts_rows = (column.min, column.max) in ((0, rows - 1), (1, rows)) and column.distinct == rows
    is_serial = is_first and counts_rows and not naming.is_named_as_time(column.name)
    return "identifier" if is_serial and rows >= _ENOUGH_ROWS else "number"
