"""The reference execution backend as it was observed, defects and all, on a plain kernel."""

import asyncio
import shutil
import uuid
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from pathlib import Path
from subprocess import DEVNULL
from typing import Any

from jupyter_client.manager import AsyncKernelManager
from starlette.applications import Starlette
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from nbpilot_client.kernels.environment import environment


@dataclass
class _Notebook:
    manager: AsyncKernelManager
    client: Any
    status: str = "idle"
    has_lost_one: bool = False
    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    work: set[asyncio.Task[Any]] = field(default_factory=set)


class ReferenceMock:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._notebooks: dict[str, _Notebook] = {}
        posts = {
            "/initialize": self._initialize,
            "/execute": self._execute,
            "/cancel_execution/{id}": self._cancel,
            "/restart_kernel": self._restart,
            "/shutdown": self._shutdown,
            "/upload_file": self._upload,
        }
        routes = [Route(path, handler, methods=["POST"]) for path, handler in posts.items()]
        self.app = Starlette(
            routes=[*routes, Route("/execution_status/{id}", self._status)],
            exception_handlers={HTTPException: _detail},
            lifespan=self._lifespan,
        )

    @asynccontextmanager
    async def _lifespan(self, _: Starlette) -> AsyncIterator[None]:
        yield
        for id in list(self._notebooks):
            await self._stop(id)

    async def _start(self, id: str) -> _Notebook:
        (self._root / id).mkdir(parents=True, exist_ok=True)
        manager = AsyncKernelManager()
        variables = environment() | {"IPYTHONDIR": str(self._root / ".ipython")}
        await manager.start_kernel(cwd=str(self._root / id), env=variables, stderr=DEVNULL)
        client = manager.client()
        client.start_channels(hb=False)
        await client.wait_for_ready()
        self._notebooks[id] = _Notebook(manager, client)
        return self._notebooks[id]

    async def _stop(self, id: str) -> None:
        notebook = self._notebooks.pop(id)
        for task in notebook.work:
            task.cancel()
        await asyncio.gather(*notebook.work, return_exceptions=True)
        notebook.client.stop_channels()
        await notebook.manager.shutdown_kernel(now=True)
        shutil.rmtree(self._root / id)

    def _known(self, id: str) -> _Notebook:
        if id not in self._notebooks:
            raise HTTPException(404, "no such notebook")
        return self._notebooks[id]

    async def _initialize(self, _: Request) -> Response:
        await self._start(id := uuid.uuid4().hex)
        return JSONResponse({"status": "ok", "notebook_id": id, "message": "made"})

    async def _execute(self, request: Request) -> Response:
        body = await request.json()
        id = body["notebook_id"]
        notebook = self._notebooks.get(id) or await self._start(id)
        if not notebook.has_lost_one:
            notebook.has_lost_one = True
            return JSONResponse({"status": "ok", "outputs": [], "error": None})
        running = asyncio.create_task(_run(notebook, body["code"]))
        notebook.work.add(running)
        await asyncio.wait([running])
        notebook.work.discard(running)
        if running.cancelled() or None in running.result()["outputs"]:
            raise HTTPException(500, "the reply is not valid")
        return JSONResponse(running.result())

    async def _status(self, request: Request) -> Response:
        return JSONResponse({"status": self._known(request.path_params["id"]).status})

    async def _cancel(self, request: Request) -> Response:
        notebook = self._known(request.path_params["id"])
        notebook.status = "cancelled"
        await notebook.manager.interrupt_kernel()
        return JSONResponse({"status": "ok", "message": "cancelled"})

    async def _restart(self, request: Request) -> Response:
        async with self._known(request.query_params["notebook_id"]).turn:
            return await asyncio.Future[Response]()

    async def _shutdown(self, request: Request) -> Response:
        id = (await request.json())["notebook_id"]
        if id not in self._notebooks:
            return JSONResponse({"status": "error", "message": "no such notebook"})
        await self._stop(id)
        return JSONResponse({"status": "ok", "message": "stopped"})

    async def _upload(self, request: Request) -> Response:
        async with request.form() as form:
            file = form["files"]
            assert isinstance(file, UploadFile) and form["mode"] == "unrestricted"
            if len(content := await file.read()) > 10 * 2**20:
                raise HTTPException(400, "too large")
            name = Path(file.filename or "").name
            (self._root / str(form["notebook_id"]) / name).write_bytes(content)
        return JSONResponse({"status": "ok", "files": [name]})


async def _run(notebook: _Notebook, code: str) -> dict[str, Any]:
    """Waits for `idle` alone, and so for ever if the kernel dies."""
    async with notebook.turn:
        notebook.status, items = "running", []
        request = notebook.client.execute(code, allow_stdin=False, stop_on_error=False)
        while True:
            message = await notebook.client.get_iopub_msg()
            kind, content = message["msg_type"], message["content"]
            if message["parent_header"].get("msg_id") != request:
                continue
            if content.get("execution_state") == "idle":
                break
            if kind in ("stream", "error", "display_data", "execute_result"):
                items.append(_item(kind, content))
        if notebook.status == "cancelled":
            return {"status": "cancelled", "outputs": items, "error": "cancelled by the user"}
        notebook.status = "idle"
        return {"status": "ok", "outputs": items, "error": None}


def _item(kind: str, content: dict[str, Any]) -> dict[str, str] | None:
    match kind, content:
        case "stream", _:
            return {"type": "text", "content": content["text"]}
        case "error", _:
            return {"type": "error", "content": "\n".join(content["traceback"])}
        case _, {"data": {"image/png": image}}:
            return {"type": "image", "content": f"data:image/png;base64,{image}"}
        case _, {"data": {"text/html": html}}:
            return {"type": "html", "content": html}
        case _, {"data": {"text/plain": text}}:
            return {"type": "text", "content": text}
    return None


async def _detail(_: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return JSONResponse({"detail": error.detail}, error.status_code)
