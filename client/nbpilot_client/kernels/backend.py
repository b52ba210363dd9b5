"""A kernel behind the execution backend API: `nbpilot backend`, or the reference server.

Ours streams Jupyter's own messages. With the reference, a module in the kernel wraps them as text,
since that server drops the plain form of results, and fails on displays that it does not know.
"""

import asyncio
import json
from contextlib import aclosing, suppress
from urllib.parse import quote

import httpx2

from nbpilot_client.errors import InputError
from nbpilot_client.kernels.backend_items import STREAM_TYPE, read_items
from nbpilot_client.kernels.kernel import KernelDied
from nbpilot_client.kernels.outputs import Outputs, Sink, text_of
from nbpilot_client.kernels.remote import Remote, fields
from nbpilot_client.kernels.resident import OUTPUT
from nbpilot_protocols.backports.asyncio import timeout

START_SECONDS = 120
YIELD_SECONDS = 5  # for a cell to give way to an interrupt
SILENCE_SECONDS = 60  # of a stream, which has keep-alives
MAX_LINE_CHARACTERS = 64 * 2**20
_PING = "__import__('IPython').get_ipython().display_pub.publish({'text/plain': 'ready'})"


class BackendKernel:
    is_local = False

    def __init__(
        self,
        url: str,
        token: str | None,
        notebook_id: str | None = None,
        address: str | None = None,
    ) -> None:
        self._remote = Remote("the execution backend", url, token, "Bearer", "NBPILOT_TOKEN")
        self.is_borrowed = bool(notebook_id)
        self.is_reattached = False
        self.address = notebook_id or address
        self._is_resumed = address is not None and address == self.address
        self._is_ours = False

    async def start(self) -> None:
        try:
            if self._is_resumed:
                self.is_reattached = await self._reattach()
            if self.is_borrowed and not self.is_reattached:
                await self._greet(START_SECONDS)  # behind the user's own cell, if one is running
            elif not self.is_reattached:
                await self._replace()
        except KernelDied as death:
            raise InputError(f"the kernel did not start: {death}") from None

    async def execute(self, code: str, outputs: Sink, *, silent: bool = False) -> None:
        if not (silent or self._is_ours):
            announcement = Outputs()
            await self._execute(f"{OUTPUT.call('relay', code)}\n{_PING}", announcement, silent=True)
            # For an id that it has forgotten, that server starts a new kernel without a word.
            if OUTPUT.is_missing(announcement.error) or not announcement.collected():
                raise KernelDied("the kernel was restarted")
        await self._execute(code, outputs, silent=silent)

    async def interrupt(self) -> None:
        with suppress(InputError):  # `execute` will tell
            if self.address:
                await self._remote.request("POST", f"/cancel_execution/{self._id}", seconds=10)

    async def restart(self) -> None:
        """On the reference server this changes `address`: its own restart never replies."""
        if self.is_borrowed:
            raise InputError("a kernel that you attached is never restarted")
        self.is_reattached = False
        if self._is_ours:
            response = await self._remote.request("POST", f"/restart_kernel?notebook_id={self._id}")
            if fields(response).get("status") == "ok":
                return
        await self._replace()

    async def close(self) -> None:
        try:
            if not self.is_borrowed:
                await self._shut_down()
        finally:
            await self._remote.close()

    async def upload(self, name: str, content: bytes) -> bool:
        """Code would do, but the reference server records all code in IPython's history."""
        form = {"notebook_id": self.address, "mode": "unrestricted"}
        try:
            response = await self._remote.request(
                "POST", "/upload_file", data=form, files={"files": (name, content)}
            )
        except InputError as error:
            raise KernelDied(str(error)) from None
        return fields(response).get("status") == "ok"

    @property
    def _id(self) -> str:
        return quote(self.address or "", safe="")

    async def _reattach(self) -> bool:
        status = fields(await self._remote.request("GET", f"/execution_status/{self._id}"))
        if "status" not in status:
            return False
        if status["status"] == "running":
            await self.interrupt()
        try:
            await self._greet(YIELD_SECONDS, may_start=False)
        except KernelDied:
            return False
        return True

    async def _replace(self) -> None:
        await self._shut_down()
        # Shielded, so that a cancelled start still learns which kernel `close` must shut down.
        creating = asyncio.create_task(self._initialize())
        try:
            await asyncio.shield(creating)
        finally:
            await asyncio.gather(creating, return_exceptions=True)
        await self._greet(START_SECONDS)

    async def _initialize(self) -> None:
        response = await self._remote.request("POST", "/initialize", json={"temporary": True})
        self.address = fields(response).get("notebook_id") or None
        if not self.address:
            raise InputError(f"no kernel was started: {self._remote.refusal(response)}")

    async def _shut_down(self) -> None:
        if self.address:
            await self.interrupt()
            with suppress(InputError):
                body = {"notebook_id": self.address}
                await self._remote.request("POST", "/shutdown", json=body, seconds=20)
        self.address = None

    async def _greet(self, seconds: float, *, may_start: bool = True) -> None:
        """Asks until there is an answer: the reference server loses what comes too early."""
        outputs = Outputs()
        try:
            async with timeout(seconds):
                await self._execute(_PING, outputs, silent=True, may_start=may_start)
                while not outputs.collected():
                    await asyncio.sleep(0.1)
                    await self._execute(_PING, outputs, silent=True)
                if not self._is_ours:
                    await self._execute(OUTPUT.installation(), outputs, silent=True)
        except TimeoutError:
            raise KernelDied(f"the kernel gave no answer in {seconds} s") from None
        if outputs.error:
            raise KernelDied(f"it is no IPython kernel: {text_of(outputs.collected()[-1])}")

    async def _execute(
        self, code: str, outputs: Sink, *, silent: bool, may_start: bool = False
    ) -> None:
        if not self.address:
            raise KernelDied("the kernel is not running")
        extras = {"silent": silent, "stream": True, "start": may_start}
        body = {"code": code, "notebook_id": self.address, **extras}
        try:
            response = await self._remote.request(
                "POST", "/execute", json=body, seconds=None, stream=True
            )
            async with aclosing(response):
                if response.headers.get("content-type", "").startswith(STREAM_TYPE):
                    self._is_ours = True
                    await _read_stream(response, outputs)
                    return
                await response.aread()
        except InputError as error:
            raise KernelDied(str(error)) from None
        except (httpx2.RequestError, TimeoutError, ValueError) as error:
            cause = self._remote.cause(error)
            raise KernelDied(f"the connection to {self._remote.title} broke ({cause})") from None
        await self._read_reply(response, outputs)

    async def _read_reply(self, response: httpx2.Response, outputs: Sink) -> None:
        reply = fields(response)
        if not response.is_success or "status" not in reply:
            raise KernelDied(self._remote.refusal(response))
        has_failed = read_items(reply.get("outputs") or [], outputs)
        said = self._remote.cause(reply.get("error") or reply.get("message") or "no cause given")
        if reply["status"] == "cancelled" and not has_failed:
            outputs.fail({"ename": "KeyboardInterrupt", "evalue": said})
        elif reply["status"] == "error" and not has_failed:
            # Such as its own time limit, after which the cell is still running.
            await self.interrupt()
            raise KernelDied(f"{self._remote.title} gave up on the cell: {said}", by_cell=True)


async def _read_stream(response: httpx2.Response, outputs: Sink) -> None:
    lines = response.aiter_lines(MAX_LINE_CHARACTERS)
    has_ended, death = False, None
    while True:  # to the very end, so that the connection can be used again
        async with timeout(SILENCE_SECONDS):
            line = await anext(lines, None)
        if line is None:
            break
        match json.loads(line or "null"):
            case {"kind": "failure", "content": content}:
                outputs.fail(content)
            case {"kind": "end", "content": content}:
                has_ended, death = True, content.get("death")
            case {"kind": kind, "content": content}:
                outputs.receive(kind, content)
    if death:
        raise KernelDied(death["cause"], by_cell=death["by_cell"])
    if not has_ended:
        raise ValueError("the reply was cut short")
