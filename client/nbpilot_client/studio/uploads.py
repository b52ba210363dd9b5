"""The files of a new run, from JSON or from a multipart form."""

import io
import shutil
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import IO, Any, NamedTuple

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import Request

from nbpilot_client.errors import InputError
from nbpilot_client.studio.bodies import MAX_FILES, NewSession

MAX_UPLOAD_BYTES = 2**30
MAX_JSON_BYTES = 32 * 2**20  # it is held in memory, where a form is spooled to disk


class Upload(NamedTuple):
    name: str
    content: IO[bytes]


@asynccontextmanager
async def received(request: Request) -> AsyncIterator[tuple[NewSession, list[Upload]]]:
    if not request.headers.get("content-type", "").startswith("multipart/form-data"):
        asked = NewSession.model_validate_json(await _json_body(request))
        yield asked, _checked([Upload(f.name, io.BytesIO(f.content.encode())) for f in asked.files])
        return
    async with request.form(max_files=MAX_FILES) as form:
        parts = form.multi_items()
        fields: dict[str, Any] = {k: v for k, v in parts if isinstance(v, str) and v}
        fields["exclude"] = [name for name in form.getlist("exclude") if name]
        files = [Upload(v.filename or "", v.file) for _, v in parts if isinstance(v, UploadFile)]
        yield NewSession.model_validate(fields), _checked(files)


def save(uploads: list[Upload], folder: Path) -> list[Path]:
    folder.mkdir()
    for upload in uploads:
        with (folder / upload.name).open("xb") as file:
            shutil.copyfileobj(upload.content, file)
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
