"""Keeps a remote kernel's folder and the run folder alike, through silent calls to the kernel."""

import asyncio
import base64
import errno
import json
import logging
import os
import shutil
import uuid
from pathlib import Path
from typing import Any, Protocol, runtime_checkable

from nbpilot_client.errors import InputError
from nbpilot_client.files import sha256
from nbpilot_client.kernels import reserved
from nbpilot_client.kernels.files_source import MAX_LISTED, PARCEL
from nbpilot_client.kernels.kernel import Kernel, KernelDied
from nbpilot_client.kernels.outputs import Outputs
from nbpilot_client.kernels.resident import FILES
from nbpilot_protocols.backports.asyncio import timeout

PIECE_BYTES = 2 * 2**20
CALL_SECONDS = 900  # enough to hash a very large file

log = logging.getLogger(__name__)


class RemoteFileError(OSError):
    """The kernel lives, but could not read or write a file."""


@runtime_checkable
class Uploader(Protocol):
    async def upload(self, name: str, content: bytes) -> bool:
        """Puts a small file in the kernel's folder, faster than code could. False if it cannot."""


class Transfer:
    """Raises KernelDied, or OSError if a file cannot be moved. Does nothing for a local kernel."""

    def __init__(self, kernel: Kernel, folder: Path) -> None:
        self._kernel, self._folder = kernel, folder
        self._id = uuid.uuid4().hex
        self._has_begun = False
        self._uploader = kernel if isinstance(kernel, Uploader) else None

    async def push(self, paths: list[str]) -> None:
        """Call it after each start or restart, before any cell, even with no paths."""
        if self._kernel.is_local:
            return
        await self._begin()
        for name in paths:
            digest = await asyncio.to_thread(sha256, self._folder / name)
            try:
                found = await self._call("digest", name)
                if found not in (None, digest) and self._kernel.is_borrowed:
                    raise InputError(f"your kernel has another file named {name}: move it away")
                if found != digest:
                    await self._send(name, digest)
            except RemoteFileError as error:
                raise RemoteFileError(f"{name} could not be sent to the kernel: {error}") from None

    async def pull(self) -> list[str]:
        """Fetches what cells made or changed, and names it. Hidden files and links stay behind."""
        if self._kernel.is_local:
            return []
        if not self._has_begun:
            await self._begin()
        fetched: list[str] = []
        changes = await self._call("changes", {})
        while changes:
            fetched += [
                name for name, (size, *_) in changes.items() if await self._take(name, size)
            ]
            more = await self._call("changes", changes)
            # A file that never stops growing must not hold us here.
            changes = more if len(changes) == MAX_LISTED else {}
        return list(dict.fromkeys(fetched))

    async def _begin(self) -> None:
        await self._kernel.execute(FILES.installation(), Outputs(), silent=True)
        await self._call("begin", self._id, self._kernel.is_borrowed)
        self._has_begun = True

    async def _send(self, name: str, digest: str) -> None:
        with (self._folder / name).open("rb") as file:
            for offset in range(0, os.fstat(file.fileno()).st_size or 1, PIECE_BYTES):
                await self._send_piece(offset, file.read(PIECE_BYTES))
        await self._call("keep", name, digest)

    async def _send_piece(self, offset: int, piece: bytes) -> None:
        if self._uploader:
            is_uploaded = await self._uploader.upload(PARCEL, piece)
            if is_uploaded and await self._call("write_parcel", offset):
                return
            self._uploader = None
        await self._call("write", offset, base64.b64encode(piece).decode())

    async def _take(self, name: str, size: int) -> bool:
        if not (target := self._target(name)):
            return False
        try:
            if target.is_file() and target.stat().st_size == size:
                ours = await asyncio.to_thread(sha256, target)
                if ours == await self._call("digest", name):
                    return False
            await self._fetch(name, size, target)
        except OSError as error:
            if error.errno in (errno.ENOSPC, errno.EDQUOT):
                raise
            log.warning("%r was not fetched from the kernel: %s", name, error.strerror or error)
            return False
        return True

    async def _fetch(self, name: str, size: int, target: Path) -> None:
        if size > shutil.disk_usage(self._folder).free:
            raise OSError(errno.ENOSPC, f"no room here for {name}, of {size:,} bytes")
        partial = self._folder / ".fetching.tmp"  # one name, so that kills leave at most one
        partial.unlink(missing_ok=True)
        try:
            with partial.open("xb") as file:
                for offset in range(0, size, PIECE_BYTES):
                    wanted = min(PIECE_BYTES, size - offset)
                    piece = base64.b64decode(await self._call("read", name, offset, wanted))
                    if file.write(piece) != wanted:
                        raise RemoteFileError("it changed meanwhile")
            target.parent.mkdir(parents=True, exist_ok=True)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)

    def _target(self, name: str) -> Path | None:
        """Where a file that the remote names may go. Nothing that it says is trusted."""
        parts = name.split("/")
        # Some file systems ignore case, and dots and spaces at the end.
        is_ours = parts[0].casefold().rstrip(". ") in reserved.NAMES
        odd = "\\:~" if os.name == "nt" else ""
        if is_ours or not name.isprintable() or any(character in name for character in odd):
            return None
        target = self._folder
        for part in parts:
            target /= part
            if not part or part.startswith(".") or os.path.islink(target):  # noqa: PTH114
                return None
        return target

    async def _call(self, function: str, *arguments: Any) -> Any:
        outputs = Outputs()
        try:
            async with timeout(CALL_SECONDS):
                await self._kernel.execute(FILES.call(function, *arguments), outputs, silent=True)
        except TimeoutError:
            raise KernelDied("the kernel stopped answering while files were moved") from None
        if FILES.is_missing(outputs.error):
            raise KernelDied("the kernel was restarted")
        for output in outputs.collected():
            match _parsed(output.get("data", {}).get("text/html")):
                case {"value": value}:
                    return value
                case {"error": cause}:
                    raise RemoteFileError(cause)
        raise RemoteFileError(outputs.error.message if outputs.error else "it gave no answer")


def _parsed(text: str | None) -> Any:
    try:
        return json.loads(text or "")
    except ValueError:
        return None
