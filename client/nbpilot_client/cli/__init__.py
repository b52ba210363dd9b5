"""The command line. Each command imports what it needs as it runs, so that `--help` is quick."""

import gc
import io
import os
import sys
from typing import Annotated

import typer

from nbpilot_client.cli import (
    batch,
    conversation,
    files,
    mcp,
    reading,
    routine,
    runs,
    scoring,
    servers,
    studio,
)
from nbpilot_client.errors import InputError

app = typer.Typer(
    help="From data and a question to a Jupyter notebook that ran and was checked by code.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
for module in (runs, scoring, routine, reading, conversation, batch, files, studio, mcp, servers):
    app.add_typer(module.commands)


def _print_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import distributions

        versions = (found.version for found in distributions(name="nbpilot"))
        print(f"nbpilot {next(versions, '(not installed)')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    gc.set_threshold(50_000)  # imports and requests make many objects, and hardly any garbage
    if sys.argv[1:2] == ["apply-transition"]:  # it is brief, and starts no kernel to inherit this
        gc.disable()
        os.environ["PYDANTIC_DISABLE_PLUGINS"] = "1"  # the search for them is a tenth of its time
    if isinstance(sys.stdout, io.TextIOWrapper):  # its encoding may lack the data's letters
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        app(prog_name="nbpilot")
    except InputError as error:
        print(f"nbpilot: {error}", file=sys.stderr)
        sys.exit(2)
    finally:
        gc.freeze()  # or Python, on its way out, searches all those objects for garbage
