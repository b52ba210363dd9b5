"""What nbpilot can be asked to do. The CLI, the studio, batch and the Python API all call this."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from nbpilot_client.arguments import new_run, new_setup
from nbpilot_client.runner.inputs import Data
from nbpilot_client.runner.placement import default_folder
from nbpilot_client.runner.session import Session
from nbpilot_protocols.result import Result
from nbpilot_protocols.specs import Reading

Arguments = Mapping[str, Any]
"""Flags by their Python names. None means the default, and other names are ignored."""


async def plan(
    session: Session, problem: str, data: "Data | Sequence[Data]", arguments: Arguments
) -> Reading:
    """How the built-in engine reads the problem. Raises Stopped if it refuses it."""
    run = new_run(problem, {**arguments, "engine": "builtin"})
    return await session.read(run, _listed(data), new_setup(arguments, session.settings))


async def start(
    session: Session, problem: str, data: "Data | Sequence[Data]", arguments: Arguments
) -> Result:
    """A new run. By default it is stepped through if the session has a pilot."""
    run = new_run(problem, arguments)
    max_steps, out, interactive = map(arguments.get, ("max_steps", "out", "interactive"))
    session.max_actions = session.settings.max_execution_steps if max_steps is None else max_steps
    setup = new_setup(arguments, session.settings).replace(
        interactive=session.pilot is not None if interactive is None else interactive
    )
    return await session.start(run, _listed(data), Path(out) if out else default_folder(run), setup)


def _listed(data: Any) -> list[Data]:
    return list(data) if isinstance(data, list | tuple) else [data]
