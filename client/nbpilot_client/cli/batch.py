"""The command that runs many jobs."""

import math
import sys
from importlib.util import find_spec
from pathlib import Path
from textwrap import shorten
from typing import Annotated

import typer
from typer import Argument

from nbpilot_client.cli.common import harmless
from nbpilot_client.cli.flags import flag
from nbpilot_client.errors import InputError

commands = typer.Typer()

_WORST_FIRST = ("failed", "cancelled", "needs_input", "paused", "goal_not_met", "completed")


@commands.command()
def batch(
    jobs: Annotated[
        Path, Argument(metavar="JOBS.jsonl", help="One {name, problem, data, ...} on each line.")
    ],
    out: Annotated[Path, flag("DIR", "Gets a run folder for each job, and summary.csv.")],
    scheduler: Annotated[str | None, flag("ADDRESS", "A Dask scheduler.", "a local one")] = None,
    workers: Annotated[int | None, flag("N", "Jobs at a time.", "one per core", min=1)] = None,
    max_cost: Annotated[float | None, flag("USD", "A cap for all jobs together.", min=0)] = None,
) -> None:
    """Run many jobs on a Dask cluster. A second call goes on with what is unfinished."""
    if not (find_spec("distributed") and find_spec("cryptography")):
        raise InputError("batch needs Dask: in nbpilot's clone, run pip install '.[batch]'")
    if max_cost is not None and math.isnan(max_cost):
        raise InputError("--max-cost: expected a number")
    from nbpilot_client.batch.driver import Batch
    from nbpilot_client.batch.jobs import SUMMARY, read_jobs
    from nbpilot_client.cli.batch_progress import BatchProgress
    from nbpilot_client.cli.terminal import EXIT_CODES, until_signalled

    listed = read_jobs(jobs)
    with BatchProgress(len(listed)) as progress:
        work = Batch(listed, out, max_cost, progress.show)
        was_stopped = until_signalled(work.run(scheduler, workers)) is None

    width = max(map(len, work.results))
    for name, result in work.results.items():
        said = " ".join((result.message or result.answer).split()) if result else ""
        status = result.status if result else "pending"
        print(harmless(f"{name:{width}}  {status:12}  {said[:200]}").rstrip())
    cost = sum(result.usage.cost_usd for result in work.results.values() if result)
    print(f"Cost:    US$ {cost:.2f}\nSummary: {out / SUMMARY}")
    if warned := [name for name, result in work.results.items() if result and result.warnings]:
        print(f"It has warnings for {shorten(', '.join(warned), 200, placeholder=' …')}")
    statuses = {result.status if result else "failed" for result in work.results.values()}
    worst = "cancelled" if was_stopped else min(statuses, key=_WORST_FIRST.index)
    if worst not in ("completed", "goal_not_met"):
        print("Run the same command again to go on with the unfinished jobs.", file=sys.stderr)
    raise typer.Exit(EXIT_CODES[worst])
