"""The websocket to one kernel of a Jupyter server."""

import asyncio
import json
import logging
import uuid
from collections.abc import Callable
from contextlib import suppress
from urllib.parse import urlsplit

from jupyter_client.jsonutil import json_default
from websockets.asyncio.client import ClientConnection, connect
from websockets.exceptions import ConnectionClosed, WebSocketException

from nbpilot_client.kernels.messaging import Message
from nbpilot_client.kernels.remote import Remote, Unreachable

MAX_MESSAGE_BYTES = 64 * 2**20
PING_SECONDS = 20  # keeps proxies from closing the socket of a silent cell, and finds a dead one

# The library's own logger would show the Authorization header at the debug level.
_log = logging.getLogger(__name__)
_log.setLevel(logging.CRITICAL)


class Dropped(Exception):
    """The socket closed. The kernel may well live."""


class Channel:
    def __init__(self, remote: Remote, deliver: Callable[[Message], None]) -> None:
        self._remote, self._deliver = remote, deliver
        self._socket: ClientConnection | None = None
        self._reading: asyncio.Task[None] | None = None

    @property
    def is_open(self) -> bool:
        return self._reading is not None and not self._reading.done()

    async def open(self, kernel_path: str) -> None:
        await self.close()
        url = self._remote.url
        is_loopback = urlsplit(url).hostname in ("127.0.0.1", "localhost", "::1")
        try:
            self._socket = await connect(
                f"ws{url[4:]}{kernel_path}/channels?session_id={uuid.uuid4().hex}",
                additional_headers=self._remote.headers,
                proxy=None if is_loopback else True,
                compression=None,
                max_size=MAX_MESSAGE_BYTES,
                open_timeout=90,  # the server first waits up to a minute for the kernel
                close_timeout=1,
                ping_interval=PING_SECONDS,
                ping_timeout=3 * PING_SECONDS,
                logger=_log,
            )
        except (OSError, WebSocketException) as error:
            cause = self._remote.cause(error)
            raise Unreachable(f"{self._remote.title} opens no websocket ({cause})") from None
        self._reading = asyncio.create_task(self._read(self._socket))

    async def send(self, message: Message) -> None:
        if self._socket is None:
            raise Dropped
        try:
            await self._socket.send(
                json.dumps(message | {"channel": "shell"}, default=json_default)
            )
        except ConnectionClosed:
            await self.close()
            raise Dropped from None

    async def close(self) -> None:
        socket, reading = self._socket, self._reading
        self._socket = self._reading = None
        if socket and reading:
            reading.cancel()
            await asyncio.gather(reading, socket.close(), return_exceptions=True)

    async def _read(self, socket: ClientConnection) -> None:
        with suppress(ConnectionClosed):
            async for frame in socket:
                if isinstance(frame, str):  # the binary ones are for widgets
                    with suppress(ValueError, LookupError, TypeError):  # a malformed message
                        self._deliver(json.loads(frame))
                await asyncio.sleep(0)  # a flood of output must not starve the time-out
