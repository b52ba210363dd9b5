"""Commands that only read finished runs."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from nbpilot_client.cli import flags as f
from nbpilot_client.cli.common import harmless, print_json

commands = typer.Typer()


@commands.command()
def diff(
    before: Annotated[Path, Argument(metavar="BEFORE", help="A run folder.")],
    after: Annotated[Path, Argument(metavar="AFTER", help="Another.")],
    json: f.Json = False,
) -> None:
    """Compare two runs: their data, decisions and figures."""
    from nbpilot_client.comparison import compared

    found = compared(before, after)
    if json:
        print_json(found.model_dump(mode="json"))
    else:
        print(harmless(str(found)))


@commands.command()
def export(
    folder: f.Folder,
    output: Annotated[
        Path | None,
        f.flag(
            "FILE",
            "Its suffix says what to write. .ipynb or .py: the notebook without its results, for "
            "git. .html, .md or .docx: the report. .xlsx: the tables.",
            "DIR/analysis.ipynb",
        ),
    ] = None,
) -> None:
    """Write the notebook for git, or the report in another form."""
    from nbpilot_client.export.forms import write_export

    print(f"Wrote {write_export(folder, output)}")
