"""The command that applies a run's model."""

import sys
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from nbpilot_client.cli import flags as f
from nbpilot_client.cli.common import harmless
from nbpilot_client.cli.flags import flag

commands = typer.Typer()


@commands.command()
def predict(
    folder: f.Folder,
    data: Annotated[
        list[str] | None,
        Argument(
            metavar="[FILE|URL]...",
            help="New rows, or the tables that the run had, in any order. Or their database.",
            show_default=False,
        ),
    ] = None,
    output: Annotated[Path | None, flag("CSV", "Where to write the predictions.", "stdout")] = None,
    as_of: Annotated[
        str | None, flag("DATE", "For a model of histories: the day to look ahead from.")
    ] = None,
    table: f.Table = None,
    query: f.Query = None,
    separator: f.Separator = None,
    encoding: f.Encoding = None,
    header_row: f.HeaderRow = None,
    layout: f.Layout = None,
    decimal: f.Decimal = None,
    sheet: f.Sheet = None,
    date_format: f.DateFormat = None,
) -> None:
    """Apply a run's model to new rows."""
    arguments = f.given(locals())
    from nbpilot_client.arguments import given_data
    from nbpilot_client.scoring import write_scored

    given = given_data(data or [], arguments)
    rows, warnings = write_scored(folder, given, output or sys.stdout, as_of)
    for warning in warnings:
        print(f"Warning: {harmless(warning)}", file=sys.stderr)
    if output:
        print(f"Wrote {rows:,} predictions to {output}")
