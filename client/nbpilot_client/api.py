"""The Python API. Bad arguments and input raise InputError, and nothing is then left behind."""

import asyncio
import datetime
import os
import warnings
from collections.abc import Coroutine, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, get_args

from typing_extensions import Unpack

from nbpilot_client import service
from nbpilot_client.arguments import (
    AskArguments,
    PathLike,
    PlanArguments,
    PredictArguments,
    RerunArguments,
    RunArguments,
    given_data,
)
from nbpilot_client.comparison import Diff as Diff
from nbpilot_client.comparison import compared
from nbpilot_client.errors import InputError, Stopped
from nbpilot_client.given import Tables
from nbpilot_client.results import Reply as Reply
from nbpilot_client.results import Result as Result
from nbpilot_client.results import reply_of
from nbpilot_client.runner.session import Session
from nbpilot_client.store.journal import committed_ledger
from nbpilot_client.store.outcome import result_of
from nbpilot_protocols.request import EngineName
from nbpilot_protocols.specs import Reading

if TYPE_CHECKING:
    import pandas as pd

T = TypeVar("T")


def run(problem: str = "", data: "Tables" = (), **arguments: Unpack[RunArguments]) -> Result:
    """Answers `problem`, or carries out `spec`, from `data` in a run folder.

    `data` is a file, a database's URL or a DataFrame; a list of those; or a mapping that names
    files and DataFrames. How the run ended is in the result's `status`.
    """
    return blocking(run_async(problem, data, **arguments))


async def run_async(
    problem: str = "", data: "Tables" = (), **arguments: Unpack[RunArguments]
) -> Result:
    """As `run`. Cancelling it saves the run and stops its kernel."""
    _require_known("run", arguments, RunArguments)
    return Result(**dict(await service.start(Session(), problem, data, arguments)))


def plan(problem: str = "", data: "Tables" = (), **arguments: Unpack[PlanArguments]) -> Reading:
    """How the built-in engine reads `problem`. The reading is complete if it has no `question`.

    A problem that the engine refuses raises InputError.
    """
    _require_known("plan", arguments, PlanArguments)
    try:
        return blocking(service.plan(Session(), problem, data, arguments)).reading
    except Stopped as refusal:
        raise InputError(str(refusal)) from None


def load(run: Result | PathLike) -> Result:
    """The result that a run's folder holds now. None of its code is run."""
    folder = _folder(run)
    ledger = committed_ledger(folder)
    if ledger.ended is None:
        raise InputError(f"the run is under way or was killed; if so: nbpilot resume {folder}")
    return Result(**dict(result_of(ledger, folder.resolve())))


def predict(
    run: Result | PathLike,
    data: "Tables",
    *,
    as_of: str | datetime.date | None = None,
    **arguments: Unpack[PredictArguments],
) -> "pd.DataFrame":
    """Applies a run's model to new data. Each reason to doubt the outcome is a UserWarning."""
    _require_known("predict", arguments, PredictArguments)
    from nbpilot_client.scoring import scored  # pandas is slow to import

    predictions, doubts = scored(_folder(run), given_data(data, arguments), as_of)
    for doubt in doubts:
        warnings.warn(doubt, stacklevel=2)
    return predictions


def rerun(
    run: Result | PathLike, data: "Tables" = (), **arguments: Unpack[RerunArguments]
) -> Result:
    """Does a finished run again on new data, in a new folder, with no model call.

    `data` has one table for each of the run's. Without any, its database is read afresh.
    """
    _require_known("rerun", arguments, RerunArguments)
    out = Path(path) if (path := arguments.get("out")) else None
    return Result(**dict(blocking(service.rerun(Session(), _folder(run), data, out, arguments))))


def ask(run: Result | PathLike, message: str, **arguments: Unpack[AskArguments]) -> Reply:
    """Asks about a finished notebook, or has it changed. `load` then gives its new result."""
    _require_known("ask", arguments, AskArguments)
    if arguments.get("engine") not in (None, *get_args(EngineName)):
        raise InputError(f"--engine: expected one of {', '.join(get_args(EngineName))}")
    return reply_of(blocking(service.ask(Session(), _folder(run), message, arguments)))


def diff(before: Result | PathLike, after: Result | PathLike) -> Diff:
    """How two runs differ in their data, their decisions and their figures."""
    return compared(_folder(before), _folder(after))


def _folder(run: Result | PathLike) -> Path:
    if not isinstance(run, Result | str | os.PathLike):
        raise InputError(f"expected a Result or a run's folder, not {type(run).__name__}")
    return Path(run.folder if isinstance(run, Result) else run)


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
