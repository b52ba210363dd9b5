"""What nbpilot can be asked to do. The CLI, the studio, batch and the Python API all call this."""

from collections.abc import Mapping
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from nbpilot_client import reruns
from nbpilot_client import verify as verification
from nbpilot_client.arguments import (
    checked_day,
    checked_specs,
    checked_text,
    given_data,
    new_run,
    new_setup,
    setup_changes,
    tables_or_query,
)
from nbpilot_client.databases.address import address_of
from nbpilot_client.errors import Unchosen
from nbpilot_client.given import Data, Tables
from nbpilot_client.runner import inputs
from nbpilot_client.runner.knowledge import pages_in
from nbpilot_client.runner.placement import default_folder
from nbpilot_client.runner.session import Session
from nbpilot_client.settings import Settings
from nbpilot_client.store import records as r
from nbpilot_client.store.work import Talk
from nbpilot_protocols.profile import FileProfile
from nbpilot_protocols.request import Run
from nbpilot_protocols.result import Result
from nbpilot_protocols.specs import Reading

Arguments = Mapping[str, Any]
"""Flags by their Python names. None means the default, and other names are ignored."""


class Plan(NamedTuple):
    reading: Reading
    columns: list[str]


def check(problem: str, data: "Tables", arguments: Arguments) -> Run:
    """The run that `start` would begin. Raises InputError for what it would refuse at once."""
    given_data(data, arguments)
    setup_changes(arguments, Settings.model_construct())
    return new_run(problem, arguments)


def tables(data: Data) -> list[str]:
    """Those of a database, and none for anything else."""
    if (address := address_of(data)) is None:
        return []
    from nbpilot_client.databases.fetching import table_names  # Arrow is slow to import

    return table_names(address)


async def profile(
    data: "Tables", arguments: Arguments, run: Run | None = None
) -> list[FileProfile]:
    """The data as a run would take it in. Nothing is left behind."""
    given = given_data(data, arguments)
    with TemporaryDirectory(prefix="nbpilot-") as scratch:
        files, _ = await inputs.take_in(given, Path(scratch), run or Run(problem=""))
    return files


async def plan(session: Session, problem: str, data: "Tables", arguments: Arguments) -> Plan:
    """How the built-in engine reads the problem. Raises Stopped if it refuses it."""
    run = check(problem, data, {**arguments, "engine": "builtin"})
    try:
        files = await profile(data, arguments, run)
    except Unchosen as matter:
        return Plan(Reading(question=matter.question, options=matter.options), [])
    options, answers = inputs.resolved(run.options, files), arguments.get("answers") or []
    run = run.replace(files=files, options=options, answers=answers)
    reading = await session.read(run, new_setup(arguments, session.settings))
    return Plan(reading, list(dict.fromkeys(c.name for file in files for c in file.columns)))


async def start(session: Session, problem: str, data: "Tables", arguments: Arguments) -> Result:
    """A new run. By default it is stepped through if the session has a pilot."""
    run = check(problem, data, arguments)
    max_steps, out, interactive = map(arguments.get, ("max_steps", "out", "interactive"))
    session.max_actions = session.settings.max_execution_steps if max_steps is None else max_steps
    setup = new_setup(arguments, session.settings).replace(
        interactive=session.pilot is not None if interactive is None else interactive
    )
    folder = Path(out) if out else default_folder(run)
    return await session.start(run, given_data(data, arguments), folder, setup)


async def resume(
    session: Session, folder: Path, arguments: Arguments, choice: r.Decided | None = None
) -> Result:
    """`choice` is an edit, or a step to go back to, for a run that has ended."""
    session.max_actions = arguments.get("max_steps") or 0
    return await session.resume(
        folder,
        setup_changes(arguments, session.settings),
        max_cost=arguments.get("max_cost"),
        answer=arguments.get("answer"),
        specs=checked_specs(arguments.get("spec")),
        choice=choice,
    )


async def ask(session: Session, folder: Path, message: str, arguments: Arguments) -> Talk:
    knowledge = arguments.get("knowledge")
    turn = r.Asked(
        message=checked_text(message, "message"),
        wikipedia=bool(arguments.get("wikipedia")),
        pages=pages_in(Path(knowledge)) if knowledge else None,
    )
    return await session.follow_up(
        folder,
        turn,
        setup_changes(arguments, session.settings),
        engine=arguments.get("engine") or "auto",
        max_cost=arguments.get("max_cost"),
    )


async def restore(session: Session, folder: Path, version: int) -> Talk:
    return await session.follow_up(folder, r.Restored(version=version), {})


async def rerun(
    session: Session, folder: Path, data: "Tables", out: Path | None, arguments: Arguments
) -> Result:
    changes, as_of = setup_changes(arguments, session.settings), checked_day(arguments.get("as_of"))
    given, (names, query) = given_data(data, arguments), tables_or_query(arguments)
    return await reruns.rerun(session, folder, given, out, changes, names, query, as_of)


async def verify(session: Session, folder: Path, arguments: Arguments) -> r.Verified:
    return await verification.verify(session, folder, setup_changes(arguments, session.settings))
