"""The Python API."""

import asyncio
import os
from collections.abc import Coroutine, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Any, Literal, TypedDict, TypeVar, Unpack

from pydantic import ValidationError

from nbpilot_client.errors import InputError
from nbpilot_client.runner.inputs import Data
from nbpilot_client.runner.session import Session
from nbpilot_client.settings import Settings
from nbpilot_client.store.records import Setup
from nbpilot_protocols.request import EngineName, RunOptions
from nbpilot_protocols.result import Result
from nbpilot_protocols.wire import faults

MAX_PROBLEM_CHARACTERS = 20_000

T = TypeVar("T")


class ResumeArguments(TypedDict, total=False):
    """Each is the flag of the same name. None means the default."""

    max_cost: float | None
    max_steps: int | None
    server: str | None
    kernel: str | None
    cell_timeout: float | None


class RunArguments(ResumeArguments, total=False):
    out: str | os.PathLike[str] | None
    engine: EngineName | None
    target: str | None
    metric: str | None
    split: str | None
    exclude: Sequence[str] | None
    positive_class: str | None
    seed: int | None
    time_budget: float | None
    share: Literal["samples", "schema"] | None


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
    return await start(Session(), problem, data, arguments)


async def start(
    session: Session, problem: str, data: "Data | Sequence[Data]", arguments: RunArguments
) -> Result:
    if unknown := arguments.keys() - RunArguments.__annotations__.keys():
        raise TypeError(f"run() got an unexpected keyword argument {min(unknown)!r}")
    if not problem.strip():
        raise InputError("the problem is empty: say what you want to know or predict")
    if len(problem) > MAX_PROBLEM_CHARACTERS:
        raise InputError(f"the problem is longer than {MAX_PROBLEM_CHARACTERS:,} characters")
    problem = problem.encode(errors="replace").decode()
    tables: list[Any] = list(data) if isinstance(data, list | tuple) else [data]
    max_steps, out = arguments.get("max_steps"), arguments.get("out")
    session.max_actions = session.settings.max_execution_steps if max_steps is None else max_steps
    setup = Setup(**_urls(session.settings) | _setup_changes(arguments))
    return await session.start(
        problem, tables, Path(out) if out else None, _options(arguments), setup
    )


async def go_on(
    session: Session, path: Path, answer: str | None, arguments: ResumeArguments
) -> Result:
    session.max_actions = arguments.get("max_steps") or 0
    return await session.resume(path, _setup_changes(arguments), answer, arguments.get("max_cost"))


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


def _options(arguments: RunArguments) -> RunOptions:
    given: dict[str, Any] = {
        name: value
        for name, value in arguments.items()
        if name in RunOptions.model_fields and value is not None
    }
    if isinstance(given.get("exclude"), str):
        given["exclude"] = [given["exclude"]]
    if "positive_class" in given:
        given["positive_class"] = str(given["positive_class"])
    try:
        return RunOptions(**given, cores=_cores())
    except ValidationError as error:
        fault = faults(error)[0]
        forms = "expected random, grouped:COLUMN or temporal:COLUMN"
        message = forms if fault["field"] == "split" else fault["message"]
        raise InputError(f"--{fault['field'].replace('_', '-')}: {message}") from None


def _urls(settings: Settings) -> dict[str, Any]:
    """With only one of the two full URLs set, the other is taken to be beside it."""
    planning, generating = settings.feedback_api_url, settings.behavior_api_url
    base = settings.dslc_base_url or (planning or generating or "").rpartition("/")[0]
    urls = _setup_changes({"server": base})
    return urls and {
        "planning_url": planning or urls["planning_url"],
        "generating_url": generating or urls["generating_url"],
    }


def _setup_changes(arguments: ResumeArguments) -> dict[str, Any]:
    changes: dict[str, Any] = {
        name: value
        for name, value in arguments.items()
        if name in Setup.model_fields and value is not None
    }
    if changes.get("cell_timeout", 1) <= 0:
        raise InputError("--cell-timeout: expected a number of seconds above 0")
    if base := (arguments.get("server") or "").rstrip("/"):
        changes |= {"planning_url": f"{base}/planning", "generating_url": f"{base}/generating"}
    return changes


def _cores() -> int:
    from joblib import cpu_count  # it heeds affinity and a container's quota

    return int(cpu_count())
