"""Runs a session for the terminal: with live progress, until it ends or a signal stops it."""

import asyncio
import contextlib
import functools
import logging
import signal
import sys
from collections.abc import Callable, Coroutine
from typing import Any, NoReturn, TypeVar

import typer

from nbpilot_client.cli.common import configured, harmless, print_json
from nbpilot_client.cli.progress import Progress, summary
from nbpilot_client.errors import InputError
from nbpilot_client.runner.session import Session

EXIT_CODES = {
    "completed": 0,
    "failed": 1,
    "needs_input": 3,
    "paused": 3,
    "goal_not_met": 4,
    "cancelled": 130,
}

T = TypeVar("T")


def run_session(
    work: Callable[[Session], Coroutine[Any, Any, T]], interactive: bool | None = False
) -> tuple[Session, T | None]:
    """The outcome is None if a signal came. With `interactive` None, the settings decide."""
    progress = Progress()
    session = Session(progress.show, settings=configured())
    if session.settings.interactive_mode if interactive is None else interactive:
        if not (sys.stdin.isatty() and sys.stderr.isatty()):
            raise InputError("stepping through a run (--interactive) needs a terminal")
        from nbpilot_client.cli.stepping import TerminalPilot

        session.pilot, progress.is_stepping = TerminalPilot(progress), True
    if progress.console.is_terminal and session.settings.log_level != "DEBUG":
        logging.getLogger("nbpilot_server.calls").setLevel(logging.WARNING)  # they are for machines
    with progress:
        return session, until_signalled(work(session))


def conclude(session: Session, as_json: bool) -> NoReturn:
    if (result := session.result) is None:
        cancelled()
    if as_json:
        print_json(result.model_dump(mode="json"))
    else:
        print(summary(result))
    if result.status not in ("completed", "goal_not_met"):
        print(harmless(result.message), file=sys.stderr)
    raise typer.Exit(EXIT_CODES[result.status])


def cancelled() -> NoReturn:
    print("Cancelled; nothing was changed.", file=sys.stderr)
    raise typer.Exit(EXIT_CODES["cancelled"])


def until_signalled(work: Coroutine[Any, Any, T]) -> T | None:
    """A signal cancels `work` once, so that another cannot cut its clean-up short."""

    async def main() -> T:
        task = asyncio.create_task(work)
        cancel_once = functools.cache(task.cancel)
        loop = asyncio.get_running_loop()
        with contextlib.ExitStack() as handlers:
            for number in (signal.SIGINT, signal.SIGTERM):
                try:
                    loop.add_signal_handler(number, cancel_once)
                except NotImplementedError:  # Windows
                    old = signal.signal(number, lambda *_: loop.call_soon_threadsafe(cancel_once))
                    handlers.callback(signal.signal, number, old)
            return await task

    with contextlib.suppress(asyncio.CancelledError, KeyboardInterrupt):
        return asyncio.run(main())
    return None
