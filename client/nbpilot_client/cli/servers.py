"""Commands that serve."""

from typing import Annotated

import typer
from typer import Option

from nbpilot_client.cli.common import Engine, EngineFlag, configured

commands = typer.Typer()

Host = Annotated[str, Option(help="Any address but loopback needs NBPILOT_TOKEN.")]
Port = Annotated[int, Option(min=0, max=65535, help="0 takes a free one.")]


@commands.command()
def serve(host: Host = "127.0.0.1", port: Port = 28600, engine: EngineFlag = Engine.AUTO) -> None:
    """Serve /planning and /generating."""
    from nbpilot_client.startup import serve_planner

    serve_planner(host, port, engine.value, configured().nbpilot_token)
