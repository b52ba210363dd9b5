"""The routes for a notebook's files. No path leads out of its folder."""

import asyncio
import io
import os
import shutil
from datetime import datetime
from pathlib import Path
from typing import Any, BinaryIO

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route

from nbpilot_client.backend import bodies
from nbpilot_client.backend.notebooks import Notebooks

MAX_UPLOAD_BYTES = 256 * 2**20
MAX_UPLOADED_FILES = 100
MAX_DEPTH = 32


class FileRoutes:
    def __init__(self, notebooks: Notebooks) -> None:
        self._notebooks = notebooks
        self.routes = [
            Route("/upload_file", self.upload, methods=["POST"], max_body_size=MAX_UPLOAD_BYTES),
            Route("/create_file", self.create, methods=["POST"]),
            Route("/list_files/{id}", self.list_all),
            Route("/download_file/{id}/{name:path}", self.download),
        ]

    async def upload(self, request: Request) -> Response:
        async with request.form(max_files=MAX_UPLOADED_FILES) as form:
            id, target_dir = form.get("notebook_id"), form.get("target_dir", "")
            files = [file for file in form.getlist("files") if isinstance(file, UploadFile)]
            if not (files and isinstance(id, str) and isinstance(target_dir, str)):
                raise HTTPException(422, "expected a form with notebook_id and files")
            folder = self._notebooks.folder(id)
            names = [(file.filename or "").replace("\\", "/").rpartition("/")[2] for file in files]
            paths = [_inside(folder, f"{target_dir or '.'}/{name}") for name in names]
            for file, path in zip(files, paths, strict=True):
                await asyncio.to_thread(_write, path, file.file)
        message = f"Uploaded {len(names)} of {len(names)}"
        return JSONResponse(
            {"status": "ok", "message": message, "files": names, "target_dir": target_dir}
        )

    async def create(self, request: Request) -> Response:
        body = await bodies.read(request, bodies.CreateFile)
        folder = self._notebooks.folder(body.notebook_id)
        path = _inside(folder, body.filename)
        if path.exists() and not body.overwrite:
            raise HTTPException(409, "the file exists, and overwrite is false")
        if not path.parent.exists() and not body.make_dirs:
            raise HTTPException(404, "its folder does not exist, and make_dirs is false")
        await asyncio.to_thread(_write, path, io.BytesIO(body.content.encode()))
        file = _entry(path, folder.resolve())
        return JSONResponse({"status": "ok", "message": "File created", "file": file})

    async def list_all(self, request: Request) -> Response:
        folder = self._notebooks.folder(request.path_params["id"])
        return JSONResponse(
            {"status": "ok", "files": await asyncio.to_thread(_tree, folder, folder)}
        )

    async def download(self, request: Request) -> Response:
        path = _inside(
            self._notebooks.folder(request.path_params["id"]), request.path_params["name"]
        )
        if not (path.is_file() and os.access(path, os.R_OK)):
            raise HTTPException(404, "File not found")
        # Never as a page: one that a cell wrote could call this server from its own origin.
        return FileResponse(path, media_type="application/octet-stream", filename=path.name)


def _inside(folder: Path, name: str) -> Path:
    """The file's real path, with every link followed."""
    if name.isprintable() and name.count("/") < MAX_DEPTH:
        path = Path(os.path.realpath(folder / name))
        if folder.resolve() in path.parents:
            return path
    raise HTTPException(422, "expected the name of a file inside the notebook's folder")


def _write(path: Path, source: BinaryIO) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.urandom(8).hex()}.tmp")
    try:
        with partial.open("xb") as file:
            shutil.copyfileobj(source, file)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def _tree(folder: Path, root: Path) -> list[dict[str, Any]]:
    if len(folder.parts) - len(root.parts) > MAX_DEPTH:
        return []
    listed = (
        path for path in folder.iterdir() if path.name.isprintable() and not path.is_symlink()
    )
    return [
        _entry(path, root) | ({"children": _tree(path, root)} if path.is_dir() else {})
        for path in sorted(listed)
    ]


def _entry(path: Path, root: Path) -> dict[str, Any]:
    status = path.stat()
    return {
        "name": path.name,
        "path": path.relative_to(root).as_posix(),
        "size": status.st_size,
        "lastModified": datetime.fromtimestamp(status.st_mtime).isoformat(),
        "type": "directory" if path.is_dir() else "file",
    }
