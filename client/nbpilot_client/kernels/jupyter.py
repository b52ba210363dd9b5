"""A kernel on a Jupyter Server, a JupyterHub user's server or a kernel gateway."""

import asyncio
import base64
import re
import time
import uuid
from contextlib import suppress
from typing import Any

from nbpilot_client.errors import InputError
from nbpilot_client.kernels.channel import Channel, Dropped
from nbpilot_client.kernels.environment import SECRETS
from nbpilot_client.kernels.kernel import KernelDied
from nbpilot_client.kernels.messaging import Message, MessagingKernel, settle
from nbpilot_client.kernels.output_source import NUMBER, OUTCOME, REPLAYED
from nbpilot_client.kernels.outputs import Outputs, Sink
from nbpilot_client.kernels.remote import Remote, Unreachable, fields
from nbpilot_client.kernels.resident import FILES, OUTPUT
from nbpilot_protocols.backports.asyncio import timeout

START_SECONDS = 120
RECONNECT_SECONDS = 60
YIELD_SECONDS = 5  # for a cell to give way to an interrupt
POLL_SECONDS = 2
_ADDRESS = re.compile(r"([\w-]+)/(nbpilot-[0-9a-f]+)")
_PAGE = re.compile(r"(?<!/user)(?<!/)/(lab(/(tree|workspaces)(/.*)?)?|tree)$")  # as a browser shows
_RESTARTED = "the kernel died, perhaps because memory ran out, or was restarted on the server"
_GONE = "the kernel was shut down on the server"


class JupyterKernel(MessagingKernel):
    is_local = False
    is_borrowed = False
    patience = 120  # a large output may be a long time under way

    def __init__(
        self, url: str, token: str | None, name: str | None = None, address: str | None = None
    ) -> None:
        super().__init__()
        self._remote = Remote("the Jupyter server", url, token, "token", "JUPYTER_TOKEN")
        self._remote.url = _PAGE.sub("", self._remote.url)
        # With authentication off, the server wants one value in both a cookie and a header.
        self._remote.cookies["_xsrf"] = self._remote.headers["X-XSRFToken"] = uuid.uuid4().hex
        self._channel = Channel(self._remote, self._watch)
        self._name = name
        known = _ADDRESS.fullmatch(address or "")
        self._id: str | None = known[1] if known else None
        self._folder = known[2] if known else f"nbpilot-{uuid.uuid4().hex[:12]}"
        self._process: str | None = None  # the session in the kernel's messages: new on a restart
        self._end: str | None = None
        self._polled = 0.0
        self.is_reattached = False

    @property
    def address(self) -> str | None:
        return self._id and f"{self._id}/{self._folder}"

    async def start(self) -> None:
        try:
            self.is_reattached = await self._exists() and await self._reattach()
            if not self.is_reattached:
                await self._renew()
        except KernelDied as death:
            raise InputError(f"the kernel did not start: {death}") from None

    async def execute(
        self, code: str, outputs: Sink, *, silent: bool = False, **extras: str
    ) -> None:
        """After a dropped socket the kernel says what was missed, so code never runs twice."""
        received = _Received(outputs)
        while True:
            request = self._request_to_run(code, silent=silent, **extras)
            with suppress(Dropped):
                if not silent:  # a restarted kernel would run the cell, and in the wrong folder
                    await self._await_ready()
                return await self._execute(request, received)
            outcome = await self._catch_up(request["msg_id"], received)
            if not (reply := outcome["reply"]):
                continue  # the request itself was lost
            if not outcome["is_whole"]:
                note = "[… some output may have been lost with the connection …]\n"
                outputs.receive("stream", {"name": "stderr", "text": note})
            if reply["status"] == "error" and not received.has_error:
                outputs.receive("error", reply)  # no hook sees errors, so none is in the log
            return settle(reply, outputs)

    async def interrupt(self) -> None:
        with suppress(InputError):  # `execute` will tell
            if self._id:
                await self._remote.request("POST", f"{self._path}/interrupt", seconds=10)

    async def restart(self) -> None:
        self.is_reattached = False
        await self._renew()

    async def close(self) -> None:
        try:
            if self._id and self._process:
                with suppress(InputError, KernelDied, TimeoutError):
                    async with timeout(6 * YIELD_SECONDS):
                        await self._remove_folder()
            if self._id:
                with suppress(InputError):
                    await self._remote.request("DELETE", self._path, seconds=30)
        finally:
            self._id = self._process = None
            await self._channel.close()
            await self._remote.close()

    async def upload(self, name: str, content: bytes) -> bool:
        """Beside the code, not in it: IPython takes a second to parse each megabyte."""
        outputs, enclosure = Outputs(), base64.b64encode(content).decode()
        await self.execute(FILES.call("unpack", name), outputs, silent=True, enclosure=enclosure)
        return outputs.error is None

    @property
    def _path(self) -> str:
        return f"/api/kernels/{self._id}"

    async def _exists(self) -> bool:
        if not self._id:
            return False
        response = await self._remote.request("GET", self._path, seconds=10)
        if not response.is_success and response.status_code != 404:
            raise Unreachable(self._remote.refusal(response))
        return response.is_success and fields(response).get("execution_state") != "dead"

    async def _reattach(self) -> bool:
        """Whether the kernel gave way, and is still the process that we had prepared."""
        await self.interrupt()
        outputs = Outputs()
        try:
            async with timeout(YIELD_SECONDS):
                await self._greet()
                await self.execute(FILES.call("enter", self._folder, SECRETS), outputs, silent=True)
        except (TimeoutError, KernelDied):
            return False
        return outputs.error is None

    async def _renew(self) -> None:
        await self._channel.close()
        restarted = self._id and await self._remote.request("POST", f"{self._path}/restart")
        if not (restarted and restarted.is_success):
            if self._id:
                await self._remote.request("DELETE", self._path)
            await self._create()
        preparation = [
            *(OUTPUT.installation(), OUTPUT.call("tame", True)),
            *(FILES.installation(), FILES.call("enter", self._folder, SECRETS)),
        ]
        outputs = Outputs()
        try:
            async with timeout(START_SECONDS):
                await self._greet("\n".join(preparation), outputs)
        except TimeoutError:
            raise KernelDied(f"the kernel gave no answer in {START_SECONDS} s") from None
        if outputs.error:
            raise InputError(
                f"nbpilot needs an IPython kernel of Python 3.10 or later; that of "
                f"{self._remote.title} said {outputs.error.name}: {outputs.error.message}"
            )

    async def _create(self) -> None:
        self._id = None
        listing = await self._remote.request("GET", "/api/kernelspecs")
        specs = fields(listing).get("kernelspecs")
        if not isinstance(specs, dict):
            raise InputError(self._remote.refusal(listing))
        name = self._choose(specs, fields(listing).get("default", ""))
        # Shielded, so that a cancelled start still learns which kernel `close` must shut down.
        creating = asyncio.create_task(self._post_kernel(name))
        try:
            await asyncio.shield(creating)
        finally:
            await asyncio.gather(creating, return_exceptions=True)

    async def _post_kernel(self, name: str) -> None:
        body = {"name": name, "path": ""}  # the server's root; else wherever it was started
        response = await self._remote.request("POST", "/api/kernels", json=body)
        self._id = fields(response).get("id")
        if not self._id:
            raise InputError(f"no kernel was started: {self._remote.refusal(response)}")

    def _choose(self, specs: dict[str, Any], default: str) -> str:
        languages = {name: entry["spec"].get("language", "") for name, entry in specs.items()}
        pythons = sorted(name for name in specs if languages[name].lower() == "python")
        name = self._name or (default if default in pythons else next(iter(pythons), default))
        if name not in pythons:
            known = ", ".join(pythons) or "none"
            raise InputError(f"{self._remote.title} has no Python kernel {name!r}; it has: {known}")
        return name

    async def _greet(self, code: str = "", outputs: Outputs | None = None) -> None:
        """Connects to a process that is new to us, and runs code that may safely run twice."""
        self._process = self._end = None
        await self._channel.open(self._path)
        while True:
            with suppress(Dropped):
                await self._await_ready()
                request = self._request_to_run(code, silent=True)
                return await self._execute(request, outputs or Outputs())

    async def _remove_folder(self) -> None:
        if self._end or not (self._is_idle or await self._reattach()):
            await self._renew()  # only a kernel can remove it: a gateway has no contents API
        await self.execute(FILES.call("leave"), Outputs(), silent=True)

    async def _catch_up(self, request: str, received: "_Received") -> Message:
        """Queues behind the request, and so returns when that has ended."""
        while True:
            replay = _Replay(received)
            with suppress(Dropped):
                code = OUTPUT.call("replay", request, received.number)
                await self._execute(self._request_to_run(code, silent=True), replay)
            if replay.outcome:
                return replay.outcome
            if replay.error not in (None, "KeyboardInterrupt", "Aborted"):
                self._end = _RESTARTED

    async def _send(self, message: Message) -> None:
        if not self._id:
            raise KernelDied("the kernel is not running")
        if not self._end and not self._channel.is_open:
            await self._reconnect()
        if self._end:
            raise KernelDied(self._end)
        await self._channel.send(message)

    async def _reconnect(self) -> None:
        deadline, pause = time.monotonic() + RECONNECT_SECONDS, 0.05
        while not self._end:
            await asyncio.sleep(pause)
            try:
                if await self._exists():
                    await self._channel.open(self._path)
                    return
                self._end = _GONE
            except InputError as error:
                if time.monotonic() > deadline or not isinstance(error, Unreachable):
                    self._end = f"the connection to the kernel was lost: {error}"
            pause = min(2 * pause, 2)

    async def _death(self) -> KernelDied | None:
        if not self._end and not self._channel.is_open:
            raise Dropped
        # A server that removes a kernel leaves its websockets open, and says nothing on them.
        if not self._end and time.monotonic() > self._polled + POLL_SECONDS:
            with suppress(InputError):
                self._end = self._end if await self._exists() else _GONE
            self._polled = time.monotonic()
        return KernelDied(self._end) if self._end else None

    def _watch(self, message: Message) -> None:
        header, state = message["header"], message["content"].get("execution_state")
        is_answer = message["parent_header"].get("msg_id") in self._exchanges
        if state and is_answer:
            self._process = self._process or header["session"]
        if self._process and (
            state in ("restarting", "autorestarting", "dead")
            or header["msg_type"] == "shutdown_reply"
            or (state and message["parent_header"] and header["session"] != self._process)
        ):
            self._end = self._end or _RESTARTED
        if state == "dead":
            self._end = self._end or "the kernel keeps dying on the server"
        if not self._end:
            self._deliver(message)


class _Received:
    """Passes outputs on, and remembers the number of the last."""

    def __init__(self, outputs: Sink) -> None:
        self._outputs, self.number, self.has_error = outputs, 0, False

    def receive(self, kind: str, content: Message) -> None:
        self.number = content.get(NUMBER, self.number)
        self.has_error |= kind == "error"
        self._outputs.receive(kind, content)

    def fail(self, content: Message) -> None:
        self._outputs.fail(content)


class _Replay:
    """Tells the outputs that are sent again from those of the call that asked for them."""

    def __init__(self, received: _Received) -> None:
        self._received = received
        self.outcome: Message | None = None
        self.error: str | None = None

    def receive(self, kind: str, content: Message) -> None:
        if kind == OUTCOME:
            self.outcome = content
        elif content.get(REPLAYED):
            self._received.receive(kind, content)

    def fail(self, content: Message) -> None:
        self.error = content["ename"]
