"""The command that serves an agent."""

import os
import re
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from nbpilot_client.cli import flags as f
from nbpilot_client.errors import InputError

commands = typer.Typer()


@commands.command()
def mcp(
    folders: Annotated[
        list[Path] | None,
        Argument(help="It reads only under these.  [default: the current one]", show_default=False),
    ] = None,
    runs: Annotated[
        Path | None, f.flag("DIR", "Holds the run folders.", "runs/ in the first folder")
    ] = None,
    database: Annotated[
        list[str] | None,
        f.flag("NAME=URL", "A database that the agent may read. NAME alone takes $NAME's URL."),
    ] = None,
    sandbox: Annotated[
        bool | None,
        Option(
            "--sandbox/--no-sandbox",
            help="Confine all cells, or none. By default, those of runs that it did not write.",
            show_default=False,
        ),
    ] = None,
    memory_limit: f.MemoryLimit = None,
) -> None:
    """Serve an agent on stdio, with the Model Context Protocol."""
    import logging

    from nbpilot_client.arguments import memory_size
    from nbpilot_client.cli.terminal import until_signalled
    from nbpilot_client.mcp import Folders, serve

    if not folders and Path.home().resolve().is_relative_to(Path.cwd()):
        raise InputError(
            f"name the folders that the agent may read, rather than all of {Path.cwd()}"
        )
    allowed = Folders(folders or [Path.cwd()], runs, dict(map(_named_url, database or [])))
    logging.basicConfig(format="%(message)s", level=logging.WARNING)
    until_signalled(serve(allowed, sandbox, memory_size(memory_limit) if memory_limit else None))


def _named_url(given: str) -> tuple[str, str]:
    """What was given is never repeated, as it may hold a password."""
    from nbpilot_client.databases.address import is_url

    name, has_url, url = given.partition("=")
    if not re.fullmatch(r"\w[\w-]*", name):
        raise InputError("--database: expected NAME=URL, such as shop=postgresql://host/shop")
    url = url if has_url else os.environ.pop(name, "")  # so that no kernel inherits it
    if not is_url(url):
        raise InputError(f"--database {name}: expected a URL after `=`, or in the variable {name}")
    return name, url
