"""Where a job stands, as its folder tells."""

from collections.abc import Sequence
from pathlib import Path

from nbpilot_client.arguments import read_as
from nbpilot_client.batch.jobs import Job
from nbpilot_client.databases.address import Selection
from nbpilot_client.errors import InputError
from nbpilot_client.export.folder import RESULT
from nbpilot_client.files import sha256
from nbpilot_client.runner import inputs, placement
from nbpilot_client.store.journal import read_ledger
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.records import Started
from nbpilot_protocols.profile import Origin


def ledger_in(folder: Path) -> Ledger | None:
    return read_ledger(folder) if placement.holds_run(folder) else None


def is_done(ledger: Ledger, folder: Path) -> bool:
    """A kill can fall between the journal's last record and the files written from it."""
    return ledger.is_finished and (folder / RESULT).exists()


def require_same(job: Job, started: Started, folder: Path) -> None:
    """Skipping or resuming another job's run would give a wrong answer under this one's name."""
    if difference := _difference(job, started):
        raise InputError(
            f"{job.place}: {folder} holds a run that differs in its {difference}; "
            "rename the job, or move that folder away"
        )


def _has_the_data(job: Job, started: Started) -> bool:
    """A database may have changed since: it is the same data if the same was asked of it."""
    origins = {file.path: file.origin for file in started.run.files if file.origin}
    files = {digest for path, digest in started.inputs.items() if path not in origins}
    selections = [item for item in job.data if isinstance(item, Selection)]
    return (
        {sha256(item) for item in job.data if isinstance(item, Path)} == files
        and {s.address.stored for s in selections} == {o.database for o in origins.values()}
        and all(_gave(selection, list(origins.values())) for selection in selections)
    )


def _gave(selection: Selection, origins: list[Origin]) -> bool:
    ours = [origin for origin in origins if origin.database == selection.address.stored]
    if selection.query or not ours[0].table:
        return [selection.query] == [origin.query for origin in ours]
    asked, fetched = map(_bare, (selection.tables, [origin.table or "" for origin in ours]))
    return not asked or asked == fetched


def _bare(tables: Sequence[str]) -> set[str]:
    return {name.replace('"', "").rpartition(".")[2].casefold() for name in tables}


def _difference(job: Job, started: Started) -> str | None:
    if job.run.problem != started.run.problem:
        return "problem"
    if job.run.specs != started.run.specs:
        return "spec"
    if not _has_the_data(job, started):
        return "data"
    if read_as(job.arguments) != started.read_as:
        return "way of reading the data"
    try:
        options = inputs.resolved(job.run.options, started.run.files)
    except InputError:
        return "options"
    free = {
        "cores",
        "lightgbm",
        "duckdb",
        "statsmodels",
        "libraries",
        "max_cost",
        *(["engine"] if options.engine == "auto" else []),
    }
    before = started.run.options.model_dump(exclude=free)
    now = options.model_dump(exclude=free)
    return next((name for name in now if now[name] != before[name]), None)
