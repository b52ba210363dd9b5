"""Servers of kernels on loopback, as context managers. Each stops all that it started."""

import json
import secrets
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import uvicorn
from starlette.types import ASGIApp

from kernels.reference_mock import ReferenceMock
from nbpilot_client.backend import create_app
from nbpilot_client.kernels.environment import environment
from nbpilot_server.guard import Guard
from nbpilot_server.hosting import listen, url_of

START_SECONDS = 120


@dataclass(frozen=True)
class Server:
    url: str
    token: str | None
    root: Path  # under which its kernels work


@contextmanager
def jupyter_server(
    folder: Path, base_path: str = "/user/ada", is_open: bool = False
) -> Iterator[Server]:
    """A real `jupyter server`, under a base path as JupyterHub would put it."""
    root, own, token = folder / "root", folder / "jupyter", secrets.token_hex(16)
    token = "" if is_open else token
    root.mkdir(parents=True)
    places = ("JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR")
    with listen("127.0.0.1", 0) as listener:
        port = listener.getsockname()[1]
    command = [
        *(sys.executable, "-m", "jupyter_server", "--no-browser", "--allow-root"),
        *("--ip=127.0.0.1", f"--port={port}", f"--ServerApp.root_dir={root}"),
        *(f"--ServerApp.base_url={base_path}", "--KernelRestarter.time_to_dead=0.3"),
        "--KernelRestarter.stable_start_time=0",
        *["--IdentityProvider.token="] * is_open,
    ]
    variables = environment() | dict.fromkeys(places, str(own)) | {"JUPYTER_TOKEN": token}
    with (
        (folder / "jupyter.log").open("wb") as log,
        subprocess.Popen(command, env=variables, stdout=log, stderr=log) as process,
    ):
        try:
            url = _announced_url(own / f"jpserver-{process.pid}.json", process)
            yield Server(url, token, root)
        finally:
            process.terminate()
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                process.kill()


@contextmanager
def our_backend(root: Path, max_kernels: int = 8, idle_seconds: float = 600) -> Iterator[Server]:
    token = secrets.token_hex(16)
    with serving(Guard(create_app(root, max_kernels, idle_seconds), token)) as url:
        yield Server(url, token, root)


@contextmanager
def reference_backend(root: Path) -> Iterator[Server]:
    """A mock with the quirks of the reference backend."""
    with serving(ReferenceMock(root).app) as url:
        yield Server(url, None, root)


@contextmanager
def serving(app: ASGIApp) -> Iterator[str]:
    config = uvicorn.Config(app, log_config=None, ws="none", timeout_graceful_shutdown=1)
    server = uvicorn.Server(config)
    with listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        url = url_of(listener)
        thread.start()
        try:
            yield url
        finally:
            while thread.is_alive() and not server.started:
                time.sleep(0.01)
            server.should_exit = True
            thread.join()


class Relay:
    """Passes TCP on to a server, and can lose data or cut connections as a bad network does."""

    def __init__(self, listener: socket.socket, target: str) -> None:
        parts = urlsplit(target)
        self.url = url_of(listener) + parts.path
        self.loses_requests = self.loses_replies = False
        self.lost = b""
        self._is_closed = False
        self._listener, self._port = listener, parts.port or 80
        self._sockets: list[socket.socket] = []
        self._carriers: list[threading.Thread] = []
        self._acceptor = threading.Thread(target=self._accept)
        self._acceptor.start()

    def cut(self) -> None:
        """Closes what is open. New connections work."""
        for end in list(self._sockets):
            with suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
        self.loses_requests = self.loses_replies = False

    def close(self) -> None:
        self._is_closed = True
        with suppress(OSError), socket.create_connection(self._listener.getsockname()):
            self._acceptor.join()
        self._listener.close()
        self.cut()
        for thread in self._carriers:
            thread.join()
        for end in self._sockets:
            end.close()

    def _accept(self) -> None:
        while True:
            near = self._listener.accept()[0]
            self._sockets.append(near)
            if self._is_closed:
                return
            try:
                far = socket.create_connection(("127.0.0.1", self._port))
            except OSError:  # the server is down
                near.close()
                continue
            far.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._sockets.append(far)
            for ends in ((near, far, True), (far, near, False)):
                self._carriers.append(threading.Thread(target=self._carry, args=ends))
                self._carriers[-1].start()

    def _carry(self, source: socket.socket, sink: socket.socket, is_request: bool) -> None:
        with suppress(OSError):
            while data := source.recv(2**16):
                if self.loses_requests if is_request else self.loses_replies:
                    self.lost += data
                else:
                    sink.sendall(data)
        with suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)


@contextmanager
def relay_to(url: str) -> Iterator[Relay]:
    relay = Relay(listen("127.0.0.1", 0), url)
    try:
        yield relay
    finally:
        relay.close()


@contextmanager
def nothing_listening() -> Iterator[str]:
    """The URL of a port that we hold, and on which connections are refused."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield url_of(held)


def _announced_url(file: Path, process: "subprocess.Popen[bytes]") -> str:
    """Read from the server's own file, since it takes another port if ours is gone."""
    deadline = time.monotonic() + START_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(OSError, ValueError):
            facts = json.loads(file.read_text())
            socket.create_connection(("127.0.0.1", facts["port"])).close()
            return str(facts["url"]).rstrip("/")
        time.sleep(0.05)
    raise RuntimeError(f"jupyter server did not start: see {file.parents[1]}")
