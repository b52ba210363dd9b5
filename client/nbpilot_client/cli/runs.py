"""Commands that make a run, or take one further."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from nbpilot_client.cli import flags as f
from nbpilot_client.cli.common import harmless, print_json
from nbpilot_client.cli.flags import flag
from nbpilot_protocols.backports.enum import StrEnum

commands = typer.Typer()


class Share(StrEnum):
    SAMPLES = "samples"
    SCHEMA = "schema"


@commands.command()
def run(
    problem: f.Problem = "",
    data: f.Data = None,
    table: f.Table = None,
    query: f.Query = None,
    spec: f.SpecFile = None,
    out: Annotated[Path | None, flag("DIR", "The run folder.", "a new one in runs/")] = None,
    engine: f.EngineFlag = f.Engine.AUTO,
    target: f.Target = None,
    metric: f.Metric = None,
    split: f.Split = None,
    exclude: f.Exclude = None,
    positive_class: f.PositiveClass = None,
    seed: f.Seed = None,
    separator: f.Separator = None,
    encoding: f.Encoding = None,
    header_row: f.HeaderRow = None,
    layout: f.Layout = None,
    decimal: f.Decimal = None,
    sheet: f.Sheet = None,
    column_kind: f.ColumnKind = None,
    date_format: f.DateFormat = None,
    time_budget: Annotated[
        float | None, flag("SECONDS", "Sizes the built-in engine's work.", 60)
    ] = None,
    share: Annotated[Share, Option(help="What Claude may see of the data.")] = Share.SAMPLES,
    knowledge: f.Knowledge = None,
    max_cost: f.MaxCost = None,
    max_steps: f.MaxSteps = None,
    interactive: f.Interactive = None,
    server: f.Server = None,
    kernel: f.KernelName = None,
    jupyter_url: f.JupyterUrl = None,
    backend_url: f.BackendUrl = None,
    sandbox: f.Sandbox = None,
    memory_limit: f.MemoryLimit = None,
    cell_timeout: f.CellTimeout = None,
    json: f.Json = False,
) -> None:
    """Answer a question about data with a checked notebook."""
    arguments = f.given(locals())
    from nbpilot_client import service
    from nbpilot_client.cli.terminal import conclude, run_session

    session, _ = run_session(
        lambda s: service.start(s, problem, data or [], arguments), interactive
    )
    conclude(session, json)


@commands.command()
def resume(
    folder: f.Folder,
    answer: Annotated[str | None, flag("TEXT", "Your reply, if the run asked something.")] = None,
    spec: f.SpecFile = None,
    max_cost: f.MaxCost = None,
    max_steps: f.MaxSteps = None,
    interactive: f.Interactive = None,
    server: f.Server = None,
    kernel: f.KernelName = None,
    jupyter_url: f.JupyterUrl = None,
    backend_url: f.BackendUrl = None,
    sandbox: f.Sandbox = None,
    memory_limit: f.MemoryLimit = None,
    cell_timeout: f.CellTimeout = None,
    json: f.Json = False,
) -> None:
    """Go on with a run that stopped or failed."""
    arguments = f.given(locals())
    from nbpilot_client import service
    from nbpilot_client.cli.terminal import conclude, run_session

    session, _ = run_session(
        lambda s: service.resume(s, folder, arguments | {"interactive": bool(s.pilot)}), interactive
    )
    conclude(session, json)


@commands.command()
def rerun(
    folder: f.Folder,
    out: Annotated[Path | None, flag("DIR", "The new run's folder.", "a new one in runs/")] = None,
    data: Annotated[
        list[str] | None,
        flag("FILE|URL", "New data: one for each of the run's files.", "its database, afresh"),
    ] = None,
    as_of: Annotated[
        str | None, flag("DATE", "A new date for a prediction from histories, such as 2024-07-31.")
    ] = None,
    table: f.Table = None,
    query: f.Query = None,
    separator: f.Separator = None,
    encoding: f.Encoding = None,
    header_row: f.HeaderRow = None,
    layout: f.Layout = None,
    decimal: f.Decimal = None,
    sheet: f.Sheet = None,
    column_kind: f.ColumnKind = None,
    date_format: f.DateFormat = None,
    kernel: f.KernelName = None,
    jupyter_url: f.JupyterUrl = None,
    backend_url: f.BackendUrl = None,
    sandbox: f.Sandbox = None,
    cell_timeout: f.CellTimeout = None,
    json: f.Json = False,
) -> None:
    """Do a run again on new data, with no model call."""
    arguments = f.given(locals())
    from nbpilot_client import service
    from nbpilot_client.cli.terminal import conclude, run_session

    session, _ = run_session(lambda s: service.rerun(s, folder, data or [], out, arguments))
    conclude(session, json)


@commands.command()
def verify(
    folder: f.Folder,
    kernel: f.KernelName = None,
    jupyter_url: f.JupyterUrl = None,
    backend_url: f.BackendUrl = None,
    sandbox: f.Sandbox = None,
    cell_timeout: f.CellTimeout = None,
    json: f.Json = False,
) -> None:
    """Check that the notebook is unchanged and runs the same."""
    arguments = f.given(locals())
    from nbpilot_client import service
    from nbpilot_client.cli.terminal import cancelled, run_session

    _, verdict = run_session(lambda s: service.verify(s, folder, arguments))
    if verdict is None:
        cancelled()
    if json:
        print_json(verdict.model_dump(exclude={"record"}))
    else:
        print(f"{'Verified' if verdict.passed else 'NOT verified'}. {harmless(verdict.message)}")
    raise typer.Exit(0 if verdict.passed else 1)
