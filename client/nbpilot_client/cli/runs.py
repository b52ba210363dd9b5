"""Commands that work on a run."""

import sys
from collections.abc import Callable, Coroutine
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, cast

import typer
from typer import Argument, Option

from nbpilot_client.cli.common import Engine, EngineFlag, JsonFlag, configured, print_json

if TYPE_CHECKING:
    from nbpilot_client.runner.session import Session

commands = typer.Typer()

EXIT_CODES = {
    "completed": 0,
    "failed": 1,
    "needs_input": 3,
    "paused": 3,
    "goal_not_met": 4,
    "cancelled": 130,
}


class Share(StrEnum):
    SAMPLES = "samples"
    SCHEMA = "schema"


def _flag(metavar: str, text: str, **limits: Any) -> Any:
    return Option(metavar=metavar, help=text, show_default=False, **limits)


Folder = Annotated[Path, Argument(metavar="DIR", help="A run folder.")]
MaxCost = Annotated[float | None, _flag("USD", "Pause once Claude has cost this (5).", min=0)]
MaxSteps = Annotated[int | None, _flag("N", "Pause after this many actions.", min=0)]
Server = Annotated[str | None, _flag("URL", "A planning server, instead of the run's own.")]
KernelName = Annotated[str | None, _flag("NAME", "A Jupyter kernel, instead of this Python.")]
CellTimeout = Annotated[float | None, _flag("SECONDS", "Interrupt a cell after this (1800).")]


@commands.command()
def run(
    problem: Annotated[str, Argument(help="What you want to know or predict, with any goals.")],
    data: Annotated[list[Path] | None, _flag("FILE", "A table. Repeat it for several.")] = None,
    out: Annotated[Path | None, _flag("DIR", "The run folder (a new one under runs/).")] = None,
    engine: EngineFlag = Engine.AUTO,
    target: Annotated[str | None, _flag("COLUMN", "The column to predict.")] = None,
    metric: Annotated[str | None, _flag("M", "The metric that chooses the model.")] = None,
    split: Annotated[str | None, _flag("HOW", "random, grouped:COLUMN or temporal:COLUMN.")] = None,
    exclude: Annotated[list[str] | None, _flag("COLUMN", "Leave it out. May be repeated.")] = None,
    positive_class: Annotated[str | None, _flag("C", "The class of interest.")] = None,
    seed: Annotated[int | None, _flag("N", "Seeds every random choice (0).")] = None,
    time_budget: Annotated[float | None, _flag("SECONDS", "Sizes built-in work (60).")] = None,
    share: Annotated[Share, Option(help="What Claude may see of the data.")] = Share.SAMPLES,
    max_cost: MaxCost = None,
    max_steps: MaxSteps = None,
    server: Server = None,
    kernel: KernelName = None,
    cell_timeout: CellTimeout = None,
    json: JsonFlag = False,
) -> None:
    """Answer a question about data with a checked notebook."""
    flags = dict(locals())
    from nbpilot_client import api

    arguments = cast("api.RunArguments", _among(flags, api.RunArguments))
    _attend(lambda session: api.start(session, problem, data or [], arguments), json)


@commands.command()
def resume(
    folder: Folder,
    answer: Annotated[str | None, _flag("TEXT", "Your reply, if the run asked something.")] = None,
    max_cost: MaxCost = None,
    max_steps: MaxSteps = None,
    server: Server = None,
    kernel: KernelName = None,
    cell_timeout: CellTimeout = None,
    json: JsonFlag = False,
) -> None:
    """Go on with a run that was paused, cancelled or killed, or that failed."""
    flags = dict(locals())
    from nbpilot_client import api

    arguments = cast("api.ResumeArguments", _among(flags, api.ResumeArguments))
    _attend(lambda session: api.go_on(session, folder, answer, arguments), json)


@commands.command()
def predict(
    folder: Folder,
    file: Annotated[Path, Argument(help="New rows.")],
    output: Annotated[Path, _flag("CSV", "Where to write one prediction for each row.")],
) -> None:
    """Apply a run's model to new rows."""
    from nbpilot_client.predict import predict as write_predictions

    rows, warnings = write_predictions(folder, file, output)
    for warning in warnings:
        print(f"Warning: {warning}", file=sys.stderr)
    print(f"Wrote {rows:,} predictions to {output}")


def _among(flags: dict[str, Any], arguments: type) -> dict[str, Any]:
    return {
        name: value.value if isinstance(value, StrEnum) else value
        for name, value in flags.items()
        if name in arguments.__annotations__
    }


def _attend(work: "Callable[[Session], Coroutine[Any, Any, object]]", as_json: bool) -> None:
    """Runs `work` with live progress, until it ends or a signal stops it, and gives the result."""
    from nbpilot_client.cli.progress import Progress, summary
    from nbpilot_client.cli.signals import until_signalled
    from nbpilot_client.runner.session import Session

    with Progress() as progress:
        session = Session(progress.show, settings=configured())
        until_signalled(work(session))
    if (result := session.result) is None:
        print("Cancelled before the run began.", file=sys.stderr)
        raise typer.Exit(EXIT_CODES["cancelled"])
    if as_json:
        print_json(result.model_dump(mode="json"))
    else:
        print(summary(result))
    if result.status not in ("completed", "goal_not_met"):
        print(result.message, file=sys.stderr)
    raise typer.Exit(EXIT_CODES[result.status])
