"""Does a finished run again on other data, with no model.

Specs are planned afresh, so that the new data gets its own decisions, wording and criteria. A
notebook that specs cannot write again, such as Claude's or one edited by hand, is replayed.
"""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile
from os import PathLike
from pathlib import Path
from typing import Any

from nbpilot_client import replay
from nbpilot_client.databases.address import Selection
from nbpilot_client.errors import InputError, Stopped
from nbpilot_client.given import Given, Item, item_of, named_in_specs, wanted
from nbpilot_client.runner.events import Event
from nbpilot_client.runner.placement import default_folder
from nbpilot_client.runner.session import Session
from nbpilot_client.store import records as r
from nbpilot_client.store.changes import earlier_of, tables_in
from nbpilot_client.store.journal import finished_ledger
from nbpilot_client.store.ledger import Ledger
from nbpilot_protocols.profile import Origin, ReadAs
from nbpilot_protocols.request import Run, RunOptions
from nbpilot_protocols.result import Result, Usage
from nbpilot_protocols.specs import MOST_SPECS, Predict, Spec

# The specs have taken these in, and a follow-up may since have overruled them.
_IN_SPECS = {"target", "metric", "split", "exclude", "positive_class"}


async def rerun(
    session: Session,
    source: Path,
    given: Given,
    out: Path | None,
    changes: dict[str, Any],
    tables: tuple[str, ...] = (),
    query: str | None = None,
    as_of: str | None = None,
) -> Result:
    """Without data, the first run's databases are read again, as `tables` or `query` say."""
    first = finished_ledger(source)
    given = _named_as_before(first, given)
    given = Given(
        _in_place_of(first, given.data or _databases(first, tables, query)),
        (first.started.read_as or ReadAs()).overruled_by(given.read_as),
        wanted(first.started.run),
        given.names,
    )
    setup = first.setup.elsewhere().replace(planning_url=None, generating_url=None).changed(changes)
    run = first.run.replace(spent=Usage(), behaviors=0, engine_state=None)
    earlier = earlier_of(first)
    obstacle = _obstacle(first)
    specs = [] if obstacle else await _specs(session, first, run, setup)
    if not 0 < len(specs) <= MOST_SPECS:
        reason = obstacle or "no specs say all that it did"
        if as_of:
            raise InputError(
                f"--as-of: the notebook's cells can only be run as they are, "
                f"since {reason}. Start a new run for that date"
            )
        out = out or default_folder(run)
        session.listener(Event("note", f"The notebook's cells are run as they are: {reason}."))
        return await session.start(
            run, given, out, setup, adopt=lambda new: replay.adopted(first, new), earlier=earlier
        )
    if first.draft.is_all_sections:
        options = RunOptions(**run.options.model_dump(exclude=_IN_SPECS))
        run = run.replace(options=options, answers=[], choices=[], guidance=[])
    run = _on_date(run.replace(specs=specs), as_of)
    return await session.start(
        run,
        given,
        out or default_folder(run),
        setup,
        vet=lambda new: _require_columns(first.run, new),
        earlier=earlier,
    )


def _on_date(run: Run, as_of: str | None) -> Run:
    dated = [
        spec for spec in run.specs if isinstance(spec, Predict) and (spec.as_of or spec.within_days)
    ]
    if as_of and not dated:
        raise InputError("--as-of: this run is no prediction as of a date")
    # How far the records are complete was said of the earlier ones.
    moved = {"complete_until": None} | ({"as_of": as_of} if as_of else {})
    specs = [spec.replace(**moved) if spec in dated else spec for spec in run.specs]
    # The problem's words may name the old date in any form. Its goals are kept apart from it.
    is_moved = as_of and any(spec.as_of != as_of for spec in dated)
    return run.replace(specs=specs, problem="" if is_moved else run.problem)


def _named_as_before(first: Ledger, given: Given) -> Given:
    """Names that the first run knows give the order, and an unnamed DataFrame takes over a name."""
    stems = [Path(path).name.partition(".")[0] for path in first.started.inputs]
    if given.names and sorted(given.names) == sorted(stems):
        data = dict(zip(given.names, given.data, strict=True))
        return replace(given, data=[data[stem] for stem in stems], names=stems)
    if given.names or given.selections or len(given.data) != len(stems):
        return given
    pairs = zip(given.data, stems, strict=True)
    return replace(
        given, names=["" if isinstance(item, str | PathLike) else stem for item, stem in pairs]
    )


def _databases(first: Ledger, tables: tuple[str, ...], query: str | None) -> list[Item]:
    databases = dict.fromkeys(file.origin.database for file in first.run.files if file.origin)
    return [item_of(database, tables, query) for database in databases]


def _in_place_of(first: Ledger, data: Sequence[Item]) -> list[Item]:
    """A database takes the place of all that came from one, and is asked for the same."""
    origins = {file.path: file.origin for file in first.run.files}
    paths, items, taken = list(first.started.inputs), [], 0
    for item in data:
        were = _of_one_database([origins.get(path) for path in paths[taken:]])
        if isinstance(item, Selection) and were and not (item.tables or item.query):
            tables = tuple(origin.table for origin in were if origin.table)
            item = replace(item, tables=tables, query=None if tables else were[0].query)
        items.append(item)
        taken += (isinstance(item, Selection) and len(item.tables)) or 1
    if taken != len(paths):
        raise InputError(f"--data: give one file for each of {', '.join(paths)}, in that order")
    return items


def _of_one_database(origins: list[Origin | None]) -> list[Origin]:
    """Those at the start."""
    first = origins[0] if origins else None
    alike = takewhile(lambda each: each and first and each.database == first.database, origins)
    return [each for each in alike if each]


def _obstacle(first: Ledger) -> str | None:
    """What planning afresh would lose."""
    if first.started.engine != "builtin":
        return "the built-in engine did not write it"
    if first.is_rerun:
        return "it was itself run that way"
    if first.draft.is_altered:
        return "it holds changes made by you or by Claude"
    if first.skipped or (first.run.guidance and not first.draft.is_all_sections):
        return "you steered it in ways that no spec records"
    return None


async def _specs(session: Session, first: Ledger, run: Run, setup: r.Setup) -> list[Spec]:
    """A run of the first release has none for its problem, which is therefore read again."""
    specs = [each.spec for each in sorted(first.draft.sections, key=lambda each: each.place)]
    if first.draft.is_all_sections:
        return specs
    with suppress(Stopped):
        reading = await session.read(run, setup)
        if reading.question is None:
            return [*reading.specs, *specs]
    return []


def _require_columns(old: Run, new: Run) -> None:
    lost = set(named_in_specs(new)) - {
        c.name for file in tables_in(new.files) for c in file.columns
    }
    was, now = (dict.fromkeys(file.path for file in run.files) for run in (old, new))
    paths = dict(zip(was, now, strict=False))  # a workbook may give several profiles
    for file in tables_in(old.files):
        for name in (column.name for column in file.columns if column.name in lost):
            path = paths.get(file.path, "the new data")
            raise InputError(f"{path} has no column {name!r}, which the analysis uses")
