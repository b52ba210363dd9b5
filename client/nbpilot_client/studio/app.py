"""The app. It checks no token: whoever hosts it must."""

import asyncio
import errno
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial
from pathlib import Path

from pydantic import ValidationError
from sse_starlette.sse import AppStatus
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from nbpilot_client.errors import InputError, Stopped
from nbpilot_client.studio.job import UNEXPECTED
from nbpilot_client.studio.page import page_routes, with_policy
from nbpilot_client.studio.routes import Api
from nbpilot_client.studio.runs import MAX_AT_WORK, Runs
from nbpilot_client.studio.uploads import Uploads
from nbpilot_client.studio.wording import on_the_page
from nbpilot_protocols.request import EngineName
from nbpilot_protocols.wire import explain, faults

MAX_BODY_BYTES = 4 * 2**20  # but for a new run's files


def create_app(
    root: Path, engine: EngineName = "auto", wikipedia: bool = False, max_at_work: int = MAX_AT_WORK
) -> Starlette:
    runs, uploads = Runs(root, engine, max_at_work), Uploads()

    @asynccontextmanager
    async def lifespan(_: Starlette) -> AsyncIterator[None]:
        watching = asyncio.create_task(_close_on_signal(runs))
        try:
            yield
        finally:
            watching.cancel()
            await runs.close()
            uploads.close()

    handled = (
        HTTPException,
        ValidationError,
        InputError,
        Stopped,
        OSError,
        ClientDisconnect,
        Exception,
    )
    return Starlette(
        routes=[*Api(runs, uploads, wikipedia).routes, *page_routes()],
        middleware=[Middleware(with_policy)],
        exception_handlers=dict.fromkeys(handled, partial(_refusal, runs.root)),
        lifespan=lifespan,
        max_body_size=MAX_BODY_BYTES,
    )


async def _close_on_signal(runs: Runs) -> None:
    """The lifespan ends only after the requests, and some of those wait for a run."""
    while not AppStatus.should_exit:
        await asyncio.sleep(0.2)
    await runs.close()


async def _refusal(root: Path, _: Request, error: Exception) -> Response:
    match error:
        case HTTPException():
            cause = on_the_page(error.detail, root)
            return JSONResponse({"error": cause}, error.status_code, error.headers)
        case ValidationError() if any(fault["loc"][:1] == ("spec",) for fault in error.errors()):
            return JSONResponse({"error": explain(error), "fields": faults(error)}, 422)
        case ValidationError():
            status, cause = 422, explain(error)
        case InputError() | Stopped():
            status, cause = 422, on_the_page(str(error), root)
        case OSError():
            status = 507 if error.errno in (errno.ENOSPC, errno.EDQUOT) else 422
            cause = f"the folder of runs cannot be used: {error.strerror}"
        case ClientDisconnect():
            status, cause = 400, "the request was cut short"
        case _:
            status, cause = 500, UNEXPECTED
    return JSONResponse({"error": cause}, status)
