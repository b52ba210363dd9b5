"""Starts servers. The only client module that imports the server."""

import errno
import secrets
import socket
import sys
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

from starlette.types import ASGIApp

from nbpilot_client.errors import InputError
from nbpilot_client.settings import env_file
from nbpilot_protocols.conversation import Page, ToolResult
from nbpilot_protocols.request import EngineName
from nbpilot_server import hosting
from nbpilot_server.app import create_app
from nbpilot_server.engines.choice import Engines, EngineUnavailable
from nbpilot_server.guard import Guard, is_loopback


@asynccontextmanager
async def embedded_planner(engine: EngineName) -> AsyncIterator[tuple[str, str]]:
    """A planning server for one run: its URL, and a token that keeps other local users out."""
    token = secrets.token_urlsafe()
    async with hosting.embedded(Guard(create_app(_engines(engine)), token)) as url:
        yield url, token


def serve_planner(host: str, port: int, engine: EngineName, token: str | None) -> None:
    if not token and not is_loopback(host):
        raise InputError(f"serving on {host}, which is not loopback, needs NBPILOT_TOKEN")
    engines, listener = _engines(engine), _listen(host, port)
    name = engines.describe()["engine"]
    print(f"Planning with the {name} engine at {hosting.url_of(listener)}", file=sys.stderr)
    hosting.serve(Guard(create_app(engines), token), listener)


def serve_executor(
    app: ASGIApp,
    host: str,
    port: int,
    token: str | None,
    announce: Callable[[str], str],
    public_paths: tuple[str, ...] = ("/health",),
    drain_seconds: int = 30,
) -> None:
    """For an app that executes code. `announce` words the line that says where it is."""
    if not token and not is_loopback(host):
        raise InputError(f"--no-token is only for loopback, and {host} is not")
    listener = _listen(host, port)
    print(announce(hosting.url_of(listener)), file=sys.stderr)
    hosting.serve(Guard(app, token, public_paths), listener, drain_seconds)


async def look_up(tool: str, query: str, pages: list[Page], *, wikipedia: bool) -> ToolResult:
    """One of the knowledge tools, for a user who runs it themselves."""
    from nbpilot_server import lookups

    return await lookups.look_up(tool, query, pages, wikipedia=wikipedia)


def terms() -> dict[str, str]:
    """Each spelling of a term that has a card, with the card's id."""
    from nbpilot_server.knowledge import Library

    return Library().terms()


def _listen(host: str, port: int) -> socket.socket:
    try:
        return hosting.listen(host, port)
    except OSError as error:
        is_taken = error.errno == errno.EADDRINUSE
        cause = "the port is in use; choose another with --port" if is_taken else error.strerror
        raise InputError(f"cannot listen on {host}:{port}: {cause}") from None


def _engines(engine: EngineName) -> Engines:
    try:
        return Engines(engine, env_file())
    except EngineUnavailable as error:
        raise InputError(str(error)) from None
