"""The Python API."""

import asyncio
from collections.abc import Coroutine, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, TypeVar, Unpack

from nbpilot_client.arguments import RunArguments, checked_text, new_setup, run_options
from nbpilot_client.runner.inputs import Data
from nbpilot_client.runner.knowledge import pages_in
from nbpilot_client.runner.placement import default_folder
from nbpilot_client.runner.session import Session
from nbpilot_protocols.goals import read_goals
from nbpilot_protocols.request import Run
from nbpilot_protocols.result import Result

T = TypeVar("T")


def run(
    problem: str, data: "Data | Sequence[Data]" = (), **arguments: Unpack[RunArguments]
) -> Result:
    """Answers `problem` from `data` (paths or DataFrames) with a notebook, in a run folder.

    How the run ended is in the result's `status`. Bad arguments and input raise InputError.
    """
    return blocking(run_async(problem, data, **arguments))


async def run_async(
    problem: str, data: "Data | Sequence[Data]" = (), **arguments: Unpack[RunArguments]
) -> Result:
    """As `run`. Cancelling it saves the run and stops its kernel."""
    if unknown := arguments.keys() - RunArguments.__annotations__.keys():
        raise TypeError(f"run() got an unexpected keyword argument {min(unknown)!r}")
    return await start(Session(), problem, data, arguments)


async def start(
    session: Session, problem: str, data: "Data | Sequence[Data]", arguments: Mapping[str, Any]
) -> Result:
    """A new run, for any front. By default it is stepped through if the session has a pilot."""
    problem = checked_text(problem, "problem")
    tables: list[Any] = list(data) if isinstance(data, list | tuple) else [data]
    max_steps, out, knowledge = map(arguments.get, ("max_steps", "out", "knowledge"))
    session.max_actions = session.settings.max_execution_steps if max_steps is None else max_steps
    run = Run(
        problem=problem,
        options=run_options(arguments),
        goals=read_goals(problem),
        pages=pages_in(Path(knowledge)) if knowledge else [],
    )
    interactive = arguments.get("interactive")
    setup = new_setup(arguments, session.settings).replace(
        interactive=session.pilot is not None if interactive is None else interactive
    )
    return await session.start(run, tables, Path(out) if out else default_folder(problem), setup)


def blocking(work: Coroutine[Any, Any, T]) -> T:
    """Runs `work` to its end, also where an event loop is running already, as in a notebook."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        return _in_thread(work)
    return asyncio.run(work)


def _in_thread(work: Coroutine[Any, Any, T]) -> T:
    begun: Future[asyncio.Task[T]] = Future()

    async def main() -> T:
        begun.set_result(asyncio.create_task(work))
        return await begun.result()

    with ThreadPoolExecutor(1) as thread:
        outcome = thread.submit(asyncio.run, main())
        try:
            return outcome.result()
        except KeyboardInterrupt:
            task = begun.result()
            task.get_loop().call_soon_threadsafe(task.cancel)
            raise
