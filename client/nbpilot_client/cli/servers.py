"""Commands that serve."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from nbpilot_client.cli import flags as f
from nbpilot_client.cli.common import configured

commands = typer.Typer()

Host = Annotated[str, Option(metavar="ADDRESS", help="Any but loopback needs a token.")]
Port = Annotated[int, Option(metavar="N", min=0, max=65535, help="0 takes a free one.")]
NoToken = Annotated[bool, Option("--no-token", help="Let any local program in. Loopback only.")]


@commands.command()
def serve(
    host: Host = "127.0.0.1", port: Port = 28600, engine: f.EngineFlag = f.Engine.AUTO
) -> None:
    """Serve /planning and /generating."""
    from nbpilot_client.startup import serve_planner

    serve_planner(host, port, engine.value, configured().nbpilot_token)


@commands.command()
def backend(
    host: Host = "127.0.0.1",
    port: Port = 18600,
    root: Annotated[Path | None, f.flag("DIR", "Holds the kernels' folders.", "temporary")] = None,
    max_kernels: Annotated[int, f.flag("N", "The most kernels at once.", 8, min=1)] = 8,
    idle_seconds: Annotated[
        float, f.flag("SECONDS", "Stop a kernel that is idle this long.", 3600, min=1)
    ] = 3600,
    memory_limit: f.MemoryLimit = None,
    no_token: NoToken = False,
) -> None:
    """Serve kernels to runs on other machines."""
    import tempfile

    from nbpilot_client.arguments import memory_size
    from nbpilot_client.backend import create_app
    from nbpilot_client.startup import serve_executor

    token, is_new = executor_token(no_token)
    hint = f"Clients need NBPILOT_TOKEN={token}\n" if is_new else ""
    limit = memory_size(memory_limit) if memory_limit else None
    with nullcontext(root) if root else tempfile.TemporaryDirectory(prefix="nbpilot-") as folder:
        app = create_app(Path(folder), max_kernels, idle_seconds, limit)
        serve_executor(app, host, port, token, lambda url: f"{hint}Executing cells at {url}")


def executor_token(no_token: bool) -> tuple[str | None, bool]:
    """Whatever executes code needs a token. Returns it, and whether it was made up just now."""
    import secrets

    known = configured().nbpilot_token
    return (None, False) if no_token else (known or secrets.token_urlsafe(24), not known)
