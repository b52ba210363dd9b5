"""The routes for kernels, and the app. It checks no token: whoever hosts it must."""

import asyncio
import errno
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

from nbpilot_client.backend import bodies
from nbpilot_client.backend.execution import Execution
from nbpilot_client.backend.files import FileRoutes
from nbpilot_client.backend.notebooks import Notebooks
from nbpilot_client.errors import InputError
from nbpilot_client.kernels.backend_items import STREAM_TYPE, now
from nbpilot_protocols.backports.asyncio import timeout

MAX_BODY_BYTES = 32 * 2**20


def create_app(
    root: Path, max_kernels: int, idle_seconds: float, memory_limit: int | None = None
) -> Starlette:
    notebooks = Notebooks(root.resolve(), max_kernels, memory_limit)

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        stopping = asyncio.Event()
        tidying = asyncio.create_task(_tidy(notebooks, idle_seconds, stopping))
        try:
            yield
        finally:
            stopping.set()
            await asyncio.gather(tidying, notebooks.close_all())

    refused = (HTTPException, ValidationError, InputError, OSError, ClientDisconnect)
    return Starlette(
        routes=[*KernelRoutes(notebooks).routes, *FileRoutes(notebooks).routes],
        exception_handlers=dict.fromkeys(refused, _refusal),
        lifespan=lifespan,
        max_body_size=MAX_BODY_BYTES,
    )


class KernelRoutes:
    def __init__(self, notebooks: Notebooks) -> None:
        self._notebooks = notebooks
        self.routes = [
            Route("/health", self.health),
            Route("/initialize", self.initialize, methods=["POST"]),
            Route("/execute", self.execute, methods=["POST"]),
            Route("/execution_status/{id}", self.status),
            Route("/cancel_execution/{id}", self.cancel, methods=["POST"]),
            Route("/restart_kernel", self.restart, methods=["POST"]),
            Route("/shutdown", self.shut_down, methods=["POST"]),
            Route("/check_notebook_id/{id}", self.check),
            # The names under which some clients know two of those.
            Route("/get_status", self.status),
            Route("/cancel", self.cancel, methods=["POST"]),
        ]

    async def health(self, _: Request) -> Response:
        return _ok("nbpilot backend")

    async def initialize(self, request: Request) -> Response:
        body, id = await bodies.read(request, bodies.Initialize), uuid.uuid4().hex
        notebook = self._notebooks.open(id, is_temporary=body.temporary)
        try:
            await notebook.restart()
        except BaseException:
            await self._notebooks.close(id)
            raise
        return _ok("The kernel is ready", notebook_id=id)

    async def execute(self, request: Request) -> Response:
        body = await bodies.read(request, bodies.Execute)
        notebook = (self._notebooks.open if body.start else self._notebooks.get)(body.notebook_id)
        execution = Execution(is_streamed=body.stream)
        running = notebook.submit(body.code, execution, silent=body.silent, may_start=body.start)
        if body.stream:
            unbuffered = {"X-Accel-Buffering": "no"}
            return StreamingResponse(execution.lines(), media_type=STREAM_TYPE, headers=unbuffered)
        await asyncio.wait([running])
        return JSONResponse(execution.reply())

    async def status(self, request: Request) -> Response:
        last = self._notebooks.get(await bodies.notebook_id(request)).last
        reply = last.reply() if last else {"status": "ok", "elapsed_time": 0, "timestamp": now()}
        status = "idle" if reply["status"] == "ok" else reply["status"]
        polled = {"is_running": status == "running", "data": {"outputs": reply.get("outputs", [])}}
        return JSONResponse(reply | polled | {"status": status})

    async def cancel(self, request: Request) -> Response:
        was_running = await self._notebooks.get(await bodies.notebook_id(request)).cancel()
        return _ok("Execution cancelled" if was_running else "Nothing was running")

    async def restart(self, request: Request) -> Response:
        await self._notebooks.get(await bodies.notebook_id(request)).restart()
        return _ok("The kernel was restarted")

    async def shut_down(self, request: Request) -> Response:
        if await self._notebooks.close(await bodies.notebook_id(request)):
            return _ok("The kernel was shut down")
        return JSONResponse({"status": "error", "message": "Notebook not found"})

    async def check(self, request: Request) -> Response:
        return JSONResponse({"exists": self._notebooks.exists(request.path_params["id"])})


async def _tidy(notebooks: Notebooks, idle_seconds: float, stopping: asyncio.Event) -> None:
    while not stopping.is_set():
        await notebooks.close_idle(idle_seconds)
        with suppress(TimeoutError):
            async with timeout(min(max(idle_seconds / 4, 0.05), 30)):
                await stopping.wait()


def _ok(message: str, **more: Any) -> Response:
    return JSONResponse({"status": "ok", "message": message, **more})


async def _refusal(_: Request, error: Exception) -> Response:
    detail: Any
    match error:
        case HTTPException():
            return JSONResponse({"detail": error.detail}, error.status_code, error.headers)
        case ValidationError():
            problems = error.errors(include_url=False, include_input=False, include_context=False)
            status, detail = 422, [p | {"loc": ["body", *p["loc"]]} for p in problems]
        case OSError():
            status = 507 if error.errno in (errno.ENOSPC, errno.EDQUOT) else 422
            detail = error.strerror
        case InputError():
            status, detail = 503, str(error).partition("\n")[0]  # without the kernel's traceback
        case _:
            status, detail = 400, "the request was cut short"
    return JSONResponse({"detail": detail}, status)
