"""The files of a request: in its JSON, in its multipart form, or uploaded before it."""

import asyncio
import io
import secrets
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, NamedTuple

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request

from nbpilot_client.errors import InputError
from nbpilot_client.kernels.reserved import INPUTS
from nbpilot_client.studio.bodies import MAX_FILES, REPEATED, NewSession

MAX_UPLOAD_BYTES = 2**30
MAX_JSON_BYTES = 32 * 2**20  # it is held in memory, where a form is spooled to disk
MAX_KEPT_BYTES = 4 * 2**30
MAX_KEPT_FILES = 500


class Upload(NamedTuple):
    name: str
    content: IO[bytes] | Path


class Uploads:
    """Keeps files until the studio stops, so that one is sent once however often it is read."""

    def __init__(self) -> None:
        self._scratch = TemporaryDirectory(prefix="nbpilot-")
        self._kept: dict[str, Path] = {}  # the most recently used is last

    def close(self) -> None:
        self._scratch.cleanup()

    async def keep(self, uploads: list[Upload]) -> list[dict[str, Any]]:
        kept = []
        for upload in uploads:
            id = secrets.token_hex(8)
            [path] = await asyncio.to_thread(save, [upload], Path(self._scratch.name, id))
            self._kept[id] = path
            kept.append({"id": id, "name": upload.name, "size": path.stat().st_size})
        while len(self._kept) > len(kept) and self._is_overfull():
            shutil.rmtree(self._kept.pop(next(iter(self._kept))).parent, ignore_errors=True)
        return kept

    @asynccontextmanager
    async def received(self, request: Request) -> AsyncIterator[tuple[NewSession, list[Upload]]]:
        if not request.headers.get("content-type", "").startswith("multipart/form-data"):
            asked = NewSession.model_validate_json(await _json_body(request))
            sent = [Upload(file.name, io.BytesIO(file.content.encode())) for file in asked.files]
            yield asked, _checked([*map(self._earlier, asked.uploads), *sent])
            return
        async with request.form(max_files=MAX_FILES) as form:
            parts = form.multi_items()
            fields: dict[str, Any] = {k: v for k, v in parts if isinstance(v, str) and v}
            fields |= {k: list(filter(None, form.getlist(k))) for k in REPEATED if k in fields}
            asked = NewSession.model_validate(fields)
            sent = [Upload(v.filename or "", v.file) for _, v in parts if isinstance(v, UploadFile)]
            yield asked, _checked([*map(self._earlier, asked.uploads), *sent])

    @asynccontextmanager
    async def on_disk(self, request: Request) -> AsyncIterator[tuple[NewSession, list[Path]]]:
        """For work that keeps nothing."""
        async with self.received(request) as (asked, uploads):
            with TemporaryDirectory(prefix="nbpilot-") as scratch:
                kept = [each.content for each in uploads if isinstance(each.content, Path)]
                sent = await asyncio.to_thread(save, uploads[len(kept) :], Path(scratch, INPUTS))
                yield asked, kept + sent

    def _earlier(self, id: str) -> Upload:
        if (path := self._kept.pop(id, None)) is None or not path.is_file():
            raise HTTPException(410, "the studio no longer has that upload; choose the file again")
        self._kept[id] = path
        return Upload(path.name, path)

    def _is_overfull(self) -> bool:
        sizes = [path.stat().st_size for path in self._kept.values() if path.is_file()]
        return len(sizes) > MAX_KEPT_FILES or sum(sizes) > MAX_KEPT_BYTES


def save(uploads: list[Upload], folder: Path) -> list[Path]:
    folder.mkdir(parents=True)
    for name, content in uploads:
        if isinstance(content, Path):
            shutil.copyfile(content, folder / name)
        else:
            with (folder / name).open("xb") as file:
                shutil.copyfileobj(content, file)
    return [folder / upload.name for upload in uploads]


async def _json_body(request: Request) -> bytearray:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_JSON_BYTES:
            raise HTTPException(413, f"JSON may hold {MAX_JSON_BYTES >> 20} MB; use multipart")
    return body


def _checked(uploads: list[Upload]) -> list[Upload]:
    seen = set()
    for name, _ in uploads:
        is_plain = name.isprintable() and not name.startswith(".") and not set(name) & set("/\\")
        if not (name.strip() and is_plain and len(name.encode()) <= 200):
            raise InputError(f"{name[:60]!r} is not a plain file name, such as sales.csv")
        if name.casefold() in seen:
            raise InputError(f"two files are named {name!r}")
        seen.add(name.casefold())
    return uploads
