"""Flags that several commands take."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from nbpilot_client.errors import InputError
from nbpilot_protocols.backports.enum import StrEnum


class Engine(StrEnum):
    AUTO = "auto"
    BUILTIN = "builtin"
    CLAUDE = "claude"


def flag(metavar: str, text: str, default: object = None, **limits: Any) -> Any:
    """`default` is only shown: what a flag that is not given means is settled elsewhere."""
    shown = text if default is None else f"{text}  [default: {default}]"
    return Option(metavar=metavar, help=shown, show_default=False, **limits)


EngineFlag = Annotated[Engine, Option(help="auto is claude when ANTHROPIC_API_KEY is set.")]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
Folder = Annotated[Path, Argument(metavar="DIR", help="A run folder.")]
Interactive = Annotated[
    bool | None,
    Option("--interactive/--no-interactive", help="Ask before each step runs.", show_default=False),
]
Problem = Annotated[
    str, Argument(help="What you want to know or predict, with any goals.", show_default=False)
]
Data = Annotated[
    list[str] | None, flag("FILE|URL", "A table, or a database. Repeat it for several.")
]
Table = Annotated[list[str] | None, flag("NAME", "A table of the database. Repeatable.")]
Query = Annotated[str | None, flag("SQL", "A SELECT statement, in place of tables.")]
SpecFile = Annotated[Path | None, flag("FILE", "JSON that says exactly what to do; see analyses.")]
Target = Annotated[str | None, flag("COLUMN", "The column to predict.")]
Metric = Annotated[str | None, flag("M", "The metric that chooses the model.")]
Split = Annotated[str | None, flag("HOW", "random, grouped:COLUMN or temporal:COLUMN.")]
Exclude = Annotated[list[str] | None, flag("COLUMN", "A column to leave out. Repeatable.")]
PositiveClass = Annotated[str | None, flag("C", "The class of interest.")]
Seed = Annotated[int | None, flag("N", "Seeds every random choice.", 0)]
Separator = Annotated[
    str | None, flag("CHAR", "Between a text file's columns. Also tab, or space.")
]
Encoding = Annotated[str | None, flag("NAME", "A text file's encoding, such as cp1250.")]
HeaderRow = Annotated[int | None, flag("N", "The row with the names, from 1; 0 is none.", min=0)]
Layout = Annotated[
    str | None,
    flag(
        "plain|report",
        "plain: keep every row and fill no label. report: take doubtful rows as subtotals, and "
        "fill labels that are written once.",
    ),
]
Decimal = Annotated[str | None, flag("MARK", "The decimal mark: a point or a comma.")]
Sheet = Annotated[list[str] | None, flag("NAME", "A sheet of the workbook. Repeatable.")]
ColumnKind = Annotated[
    list[str] | None,
    flag("COLUMN=KIND", "number, boolean, datetime, category, text or identifier. Repeatable."),
]
DateFormat = Annotated[
    list[str] | None, flag("COLUMN=FORMAT", "Such as sold=%d/%m/%Y. Repeatable.")
]
Knowledge = Annotated[Path | None, flag("DIR", "Your own .md and .txt pages, for Claude.")]
MaxCost = Annotated[float | None, flag("USD", "Pause once the run has cost this.", 5, min=0)]
MaxSteps = Annotated[int | None, flag("N", "Pause after this many actions.", min=0)]
Server = Annotated[str | None, flag("URL", "A planning server, instead of the run's own.")]
KernelName = Annotated[
    str | None, flag("NAME|PATH", "A Jupyter kernel, or an environment or its Python.")
]
JupyterUrl = Annotated[
    str | None, flag("URL", "Run cells on a Jupyter server, with JUPYTER_TOKEN.")
]
BackendUrl = Annotated[str | None, flag("URL", "Run cells on an execution backend.")]
Sandbox = Annotated[
    bool | None,
    Option(
        "--sandbox/--no-sandbox",
        help="Confine cells, as Claude's are by default.",
        show_default=False,
    ),
]
MemoryLimit = Annotated[
    str | None, flag("SIZE", "End a local kernel that passes this, such as 4GB.")
]
CellTimeout = Annotated[float | None, flag("SECONDS", "Interrupt a cell after this.", 1800)]


def given(flags: dict[str, Any]) -> dict[str, Any]:
    """A command's `locals()`, as the arguments of the Python API."""
    arguments = {name: v.value if isinstance(v, StrEnum) else v for name, v in flags.items()}
    for name in arguments.keys() & {"column_kind", "date_format"}:
        arguments[name] = dict(_pair(name, text) for text in flags[name] or [])
    return arguments


def _pair(name: str, text: str) -> tuple[str, str]:
    column, _, value = text.rpartition("=")  # a column's name may hold the sign too
    if not (column and value):
        form = f"COLUMN={name.partition('_')[2].upper()}"
        raise InputError(f"--{name.replace('_', '-')}: expected {form}, not {text!r}")
    return column, value
