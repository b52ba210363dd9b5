"""Short ways to drive a kernel in a test."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import TypeVar

import psutil
import pytest

from nbpilot_client.kernels import sandbox
from nbpilot_client.kernels.kernel import Kernel
from nbpilot_client.kernels.outputs import Outputs, text_of
from nbpilot_protocols.backports.asyncio import timeout

HANG_SECONDS = 60  # only so that a hang becomes a failure
K = TypeVar("K", bound=Kernel)

needs_sandbox = pytest.mark.skipif(
    sandbox.unavailable() is not None, reason=f"no sandbox: {sandbox.unavailable()}"
)


@asynccontextmanager
async def started(kernel: K) -> AsyncIterator[K]:
    try:
        await kernel.start()
        yield kernel
    finally:
        await kernel.close()


async def run(kernel: Kernel, code: str, *, silent: bool = False) -> Outputs:
    outputs = Outputs()
    async with timeout(HANG_SECONDS):
        await kernel.execute(code, outputs, silent=silent)
    return outputs


async def printed(kernel: Kernel, code: str) -> str:
    outputs = await run(kernel, code)
    assert outputs.error is None, outputs.error
    return text(outputs).strip()


async def failure(kernel: Kernel, code: str) -> str | None:
    """The name of what the code raised."""
    error = (await run(kernel, code)).error
    return error.name if error else None


def text(outputs: Outputs) -> str:
    return "".join(map(text_of, outputs.collected()))


async def until(condition: Callable[[], object]) -> None:
    async with timeout(HANG_SECONDS):
        while not condition():
            await asyncio.sleep(0.01)


def is_running(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
