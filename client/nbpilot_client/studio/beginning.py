"""What a run was started with, so that another can be started with the same."""

from pathlib import Path

from nbpilot_client.kernels.reserved import INPUTS
from nbpilot_client.store.records import Started
from nbpilot_client.studio.bodies import NewSession
from nbpilot_client.studio.messages import Json
from nbpilot_protocols.profile import Origin, ReadAs

_FIELDS = {"sheets": "sheet", "kinds": "column_kind", "date_formats": "date_format"}


def files_given(started: Started, folder: Path) -> list[Path]:
    """A database that was uploaded stands for its snapshots."""
    origins = _uploaded_origins(started, folder)
    paths = [origins[path].database if path in origins else path for path in started.inputs]
    copies = (folder / INPUTS / Path(path).name for path in [*paths, *started.awaiting])
    return [copy for copy in dict.fromkeys(copies) if copy.is_file()]


def can_fetch_afresh(started: Started, folder: Path) -> bool:
    """Whether all its data came from databases elsewhere, which may since have changed."""
    files = started.run.files
    return bool(files) and all(f.origin for f in files) and not _uploaded_origins(started, folder)


def choices_made(started: Started, folder: Path) -> Json:
    """Under the names that a new run takes."""
    read_as = (started.read_as or ReadAs()).wire()
    origins = _uploaded_origins(started, folder).values()
    given = {_FIELDS.get(name, name): value for name, value in read_as.items()}
    given |= started.run.options.model_dump(exclude_defaults=True)
    given |= {
        "problem": started.run.problem,
        "hitl_enabled": started.setup.interactive,
        "table": [origin.table for origin in origins if origin.table] or None,
        "query": next((origin.query for origin in origins if not origin.table), None),
    }
    return {k: v for k, v in given.items() if k in NewSession.model_fields and v is not None}


def _uploaded_origins(started: Started, folder: Path) -> dict[str, Origin]:
    return {
        file.path: file.origin
        for file in started.run.files
        if file.origin and (folder / INPUTS / Path(file.origin.database).name).is_file()
    }
