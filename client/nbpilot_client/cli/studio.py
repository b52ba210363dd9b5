"""The command that serves the studio."""

from pathlib import Path
from typing import Annotated
from urllib.parse import quote

import typer
from typer import Option

from nbpilot_client.cli import flags as f
from nbpilot_client.cli.servers import Host, NoToken, Port, executor_token
from nbpilot_client.errors import InputError

commands = typer.Typer()

DRAIN_SECONDS = 10


@commands.command()
def studio(
    host: Host = "127.0.0.1",
    port: Port = 28700,
    runs: Annotated[Path, f.flag("DIR", "Holds the run folders.", "runs")] = Path("runs"),
    engine: f.EngineFlag = f.Engine.AUTO,
    wikipedia: Annotated[bool, Option("--wikipedia", help="Allow searching Wikipedia.")] = False,
    no_token: NoToken = False,
) -> None:
    """Start, watch and steer runs in the browser."""
    import logging

    from nbpilot_client.startup import serve_executor
    from nbpilot_client.studio import PUBLIC_PATHS, create_app

    if runs.exists() and not runs.is_dir():
        raise InputError(f"--runs: {runs} is a file, not a folder")
    token, is_new = executor_token(no_token)
    logging.getLogger("nbpilot_server.calls").setLevel(logging.WARNING)  # they are for machines
    # Browsers send the fragment to no server. A token of the user's own stays out of logs.
    fragment = f"#token={quote(token)}" if token and is_new else ""
    hint = "\nThe page will ask for your NBPILOT_TOKEN." if token and not is_new else ""
    app = create_app(runs, engine.value, wikipedia)
    serve_executor(
        app,
        host,
        port,
        token,
        lambda url: f"The studio is at {url}/{fragment}{hint}",
        PUBLIC_PATHS,
        DRAIN_SECONDS,
    )
