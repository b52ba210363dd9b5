"""Commands that work on single files."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from nbpilot_client.cli import flags as f
from nbpilot_client.cli.common import harmless, print_json
from nbpilot_client.errors import InputError
from nbpilot_protocols.backports.enum import StrEnum

if TYPE_CHECKING:
    from nbpilot_protocols.profile import FileProfile, ReadAs

commands = typer.Typer()


class Format(StrEnum):
    PRETTY = "pretty"
    JSON = "json"


@commands.command()
def profile(
    file: Annotated[str, Argument(metavar="FILE|URL", help="A table, or a database.")],
    table: f.Table = None,
    query: f.Query = None,
    separator: f.Separator = None,
    encoding: f.Encoding = None,
    header_row: f.HeaderRow = None,
    layout: f.Layout = None,
    decimal: f.Decimal = None,
    sheet: f.Sheet = None,
    column_kind: f.ColumnKind = None,
    date_format: f.DateFormat = None,
    json: f.Json = False,
) -> None:
    """Show how a file is read, and what each column holds."""
    arguments = f.given(locals())
    from nbpilot_client.arguments import given_data

    given = given_data(file, arguments)
    found = _snapshots(file, arguments) if given.selections else [_file(Path(file), given.read_as)]
    if json:
        print_json([each.wire() for each in found] if found[1:] else found[0].wire())
        return
    for number, each in enumerate(found):
        print("\n" * bool(number), end="")
        _print_profile(each)


@commands.command()
def apply_transition(
    state_file: Annotated[Path, Option(help="A state file, or a request.")],
    transition_file: Annotated[Path, Option(help="An XML document, or a JSON planning reply.")],
    output: Annotated[Path, Option(help="Where to write the new state.")],
    format: Annotated[Format, Option(help="json is one line.")] = Format.PRETTY,
) -> None:
    """Apply a transition, such as a Reflection, to a state."""
    from nbpilot_client.transition import apply_transition as apply

    before, after = apply(state_file, transition_file, output, indent=format is Format.PRETTY)
    print(f"{before} -> {after}")


def _file(file: Path, read_as: "ReadAs | None") -> "FileProfile":
    from nbpilot_client import intake

    try:
        return intake.profile_file(file, read_as=read_as)
    except intake.IntakeError as error:
        raise InputError(str(error)) from None


def _snapshots(database: str, arguments: dict[str, Any]) -> list["FileProfile"]:
    from nbpilot_client import service
    from nbpilot_client.cli.terminal import cancelled, until_signalled

    return until_signalled(service.profile(database, arguments)) or cancelled()


def _print_profile(found: "FileProfile") -> None:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table("Column", "Kind", "Missing", "Distinct", "Values", box=None, pad_edge=False)
    if is_labelled := any(column.description for column in found.columns):
        table.add_column("Label")
    for column in found.columns:
        has_range = column.min is not None
        values = (
            f"{column.min} to {column.max}" if has_range else ", ".join(map(str, column.examples))
        )
        cells = (
            column.name,
            column.kind,
            f"{column.missing:,}",
            f"{column.distinct:,}",
            values[:60],
            *[(column.description or "")[:60]] * is_labelled,
        )
        table.add_row(*(Text(harmless(cell)) for cell in cells))
    name = f"{found.origin.table}: " if found.origin and found.origin.table else ""
    print(f"{harmless(name)}{found.rows:,} rows, {len(found.columns):,} columns\n")
    Console(highlight=False).print(table)
    print(harmless("\n".join(["", found.load_code, *(f"Warning: {w}" for w in found.warnings)])))
