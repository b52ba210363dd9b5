"""Ctrl-C and SIGTERM."""

import asyncio
import contextlib
import signal
from collections.abc import Coroutine
from typing import Any


def until_signalled(work: Coroutine[Any, Any, object]) -> None:
    """Runs `work`. A signal cancels it, once, so that another cannot cut its clean-up short."""

    async def main() -> None:
        task = asyncio.create_task(work)
        with contextlib.suppress(NotImplementedError):  # Windows, where asyncio handles Ctrl-C
            for number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(
                    number, lambda: task.cancelling() or task.cancel()
                )
        await task

    with contextlib.suppress(asyncio.CancelledError, KeyboardInterrupt):
        asyncio.run(main())
