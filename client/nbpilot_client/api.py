"""The Python API."""

import asyncio
from collections.abc import Coroutine, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeVar

from typing_extensions import Unpack

from nbpilot_client import service
from nbpilot_client.arguments import PlanArguments, RunArguments
from nbpilot_client.errors import InputError, Stopped
from nbpilot_client.given import Data
from nbpilot_client.runner.session import Session
from nbpilot_protocols.result import Result
from nbpilot_protocols.specs import Reading

T = TypeVar("T")


def run(
    problem: str = "", data: "Data | Sequence[Data]" = (), **arguments: Unpack[RunArguments]
) -> Result:
    """Answers `problem`, or carries out `spec`, from `data` in a run folder.

    `data` is files, databases' URLs or DataFrames.
    How the run ended is in the result's `status`. Bad arguments and input raise InputError.
    """
    return blocking(run_async(problem, data, **arguments))


async def run_async(
    problem: str = "", data: "Data | Sequence[Data]" = (), **arguments: Unpack[RunArguments]
) -> Result:
    """As `run`. Cancelling it saves the run and stops its kernel."""
    _require_known("run", arguments, RunArguments)
    return await service.start(Session(), problem, data, arguments)


def plan(
    problem: str = "", data: "Data | Sequence[Data]" = (), **arguments: Unpack[PlanArguments]
) -> Reading:
    """How the built-in engine reads `problem`. The reading is complete if it has no `question`.

    Bad arguments and input, and a problem that the engine refuses, raise InputError.
    """
    _require_known("plan", arguments, PlanArguments)
    try:
        return blocking(service.plan(Session(), problem, data, arguments)).reading
    except Stopped as refusal:
        raise InputError(str(refusal)) from None


def _require_known(function: str, arguments: Mapping[str, Any], known: type) -> None:
    if unknown := arguments.keys() - known.__annotations__.keys():
        raise TypeError(f"{function}() got an unexpected keyword argument {min(unknown)!r}")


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
