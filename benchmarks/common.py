"""What several benchmarks share. They use the tests' servers and stand-ins."""

import compileall
import os
import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
NBPILOT = [sys.executable, str(ROOT / "main.py")]

sys.path.insert(0, str(ROOT / "tests"))

# As pip leaves an installed package, also where Python is told to write no bytecode.
for package in ("protocols", "fsm", "server", "client"):
    compileall.compile_dir(ROOT / package, quiet=1)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def start_server(
    command: list[str], port: int, env: dict[str, str] | None = None
) -> subprocess.Popen:
    process = subprocess.Popen(command, env=os.environ | (env or {}), stderr=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return process
        time.sleep(0.02)
    raise RuntimeError(f"{command} did not start")


@contextmanager
def server(command: list[str], env: dict[str, str] | None = None) -> Iterator[tuple[str, int]]:
    """Runs a command whose last argument is to be a port. Gives its URL and process id."""
    port = free_port()
    with start_server([*command, str(port)], port, env) as process:
        try:
            yield f"http://127.0.0.1:{port}", process.pid
        finally:
            process.kill()


def seconds(command: list[object]) -> float:
    began = time.perf_counter()
    subprocess.run([*map(str, command)], check=True, capture_output=True)
    return time.perf_counter() - began


def print_table(header: list[str], rows: list[list[object]]) -> None:
    for cells in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, cells)) + " |")
