"""The routes. They read the request, choose an engine, and leave the rest to `rules`."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import orjson
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from starlette.requests import Request as HttpRequest
from starlette.responses import Response
from starlette.routing import Route

from nbpilot_protocols.request import CAPABILITIES_HEADER, ENGINE_HEADER, Capability, Request
from nbpilot_server import rules
from nbpilot_server.engines.choice import Engines, EngineUnavailable
from nbpilot_server.engines.engine import Engine
from nbpilot_server.openapi import openapi_document
from nbpilot_server.parsing import InvalidRequest, parse
from nbpilot_server.streaming import ActionStream, MeteredReply, collect, while_connected

MAX_BODY_BYTES = 32 * 2**20


def create_app(engines: Engines) -> Starlette:
    async def read(http: HttpRequest) -> tuple[Request, Engine, dict[str, str]]:
        request = parse(await http.body())
        name, engine = engines.choose(request)
        engines.metrics.request(http.url.path, name)
        agreed = ",".join(known for known in Capability if request.understands(known))
        return request, engine, {ENGINE_HEADER: name, CAPABILITIES_HEADER: agreed}

    async def planning(http: HttpRequest) -> Response:
        request, engine, headers = await read(http)
        if request.understands(Capability.CLARIFICATION):  # and so can hear of a late failure
            return MeteredReply(rules.plan(engine, request), headers)
        reply = await while_connected(http.receive, rules.plan(engine, request))
        return _json(reply.wire(), headers=headers)

    async def generating(http: HttpRequest) -> Response:
        request, engine, headers = await read(http)
        lines = rules.generate(engine, request)
        if request.options.stream:
            return ActionStream(lines, headers, control_lines=request.understands(Capability.DONE))
        generated = await while_connected(http.receive, collect(lines))
        return _json(generated.wire(), headers=headers)

    async def reflecting(http: HttpRequest) -> Response:
        request, engine, headers = await read(http)
        xml = await while_connected(http.receive, rules.reflect(engine, request))
        return Response(xml, media_type="application/xml", headers=headers)

    async def health(_: HttpRequest) -> Response:
        return _json({"status": "ok", **engines.describe()})

    async def metrics(_: HttpRequest) -> Response:
        return Response(engines.metrics.exposition(), media_type="text/plain; version=0.0.4")

    async def openapi(_: HttpRequest) -> Response:
        return _json(openapi_document())

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        yield
        await engines.close()

    return Starlette(
        routes=[
            Route("/planning", planning, methods=["POST"]),
            Route("/generating", generating, methods=["POST"]),
            Route("/reflecting", reflecting, methods=["POST"]),
            Route("/health", health),
            Route("/metrics", metrics),
            Route("/openapi.json", openapi),
        ],
        exception_handlers=dict.fromkeys(_ANSWERED, _error_reply),
        lifespan=lifespan,
        max_body_size=MAX_BODY_BYTES,
    )


_ANSWERED = (
    InvalidRequest,
    EngineUnavailable,
    rules.EngineStopped,
    HTTPException,
    ClientDisconnect,
    Exception,
)


async def _error_reply(_: HttpRequest, error: Exception) -> Response:
    match error:
        case InvalidRequest():
            return _json(error.body, error.status)
        case EngineUnavailable():
            fields = [{"field": "run.options.engine", "message": str(error)}]
            return _json({"error": str(error), "fields": fields}, 422)
        case rules.EngineStopped():
            return _json({"error": str(error)}, 409)
        case HTTPException():
            return _json({"error": error.detail}, error.status_code, dict(error.headers or {}))
        case ClientDisconnect():
            return Response(status_code=499)
    return _json({"error": rules.engine_fault(error)}, 500)


def _json(data: Any, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(orjson.dumps(data), status, headers, media_type="application/json")
