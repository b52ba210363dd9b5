"""Commands that work on single files."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from nbpilot_client.cli import flags as f
from nbpilot_client.cli.common import harmless, print_json
from nbpilot_client.errors import InputError
from nbpilot_protocols.backports.enum import StrEnum

if TYPE_CHECKING:
    from nbpilot_protocols.profile import FileProfile

commands = typer.Typer()


class Format(StrEnum):
    PRETTY = "pretty"
    JSON = "json"


@commands.command()
def profile(
    file: Annotated[Path, Argument(help="A table.")],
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
    from nbpilot_client import intake
    from nbpilot_client.arguments import read_as

    try:
        found = intake.profile_file(file, read_as=read_as(arguments))
    except intake.IntakeError as error:
        raise InputError(str(error)) from None
    if json:
        print_json(found.wire())
    else:
        _print_profile(found)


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
    print(f"{found.rows:,} rows, {len(found.columns):,} columns\n")
    Console(highlight=False).print(table)
    print(harmless("\n".join(["", found.load_code, *(f"Warning: {w}" for w in found.warnings)])))
