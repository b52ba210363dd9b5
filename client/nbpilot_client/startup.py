"""Starts servers. The only client module that imports the server."""

import secrets
import sys
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from nbpilot_client.errors import InputError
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
    engines = _engines(engine)
    try:
        listener = hosting.listen(host, port)
    except OSError as error:
        raise InputError(f"cannot listen on {host}:{port}: {error.strerror}") from None
    name = engines.describe()["engine"]
    print(f"Planning with the {name} engine at {hosting.url_of(listener)}", file=sys.stderr)
    hosting.serve(Guard(create_app(engines), token), listener)


def _engines(engine: EngineName) -> Engines:
    try:
        return Engines(engine)
    except EngineUnavailable as error:
        raise InputError(str(error)) from None
