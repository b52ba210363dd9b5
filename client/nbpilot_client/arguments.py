"""The keyword arguments of the Python API, which are the flags of the CLI."""

import json
import os
from collections.abc import Mapping, Sequence
from datetime import date
from pathlib import Path
from typing import Any, Literal, TypedDict

from pydantic import ByteSize, TypeAdapter, ValidationError

from nbpilot_client.databases.address import without_url_passwords
from nbpilot_client.errors import InputError
from nbpilot_client.given import Given, checked_names, item_of
from nbpilot_client.kernels.remote import split_token
from nbpilot_client.runner.knowledge import pages_in
from nbpilot_client.settings import Settings
from nbpilot_client.store.records import Setup
from nbpilot_protocols.goals import read_goals
from nbpilot_protocols.profile import ColumnKind, ReadAs
from nbpilot_protocols.request import EngineName, Run, RunOptions
from nbpilot_protocols.specs import BaseSpec, Spec, read_specs
from nbpilot_protocols.wire import ProtocolError, faults

MAX_TEXT_CHARACTERS = 20_000

_READ_AS = {
    "separator": "separator",
    "encoding": "encoding",
    "header_row": "header_row",
    "layout": "layout",
    "decimal": "decimal",
    "sheets": "sheet",
    "kinds": "column_kind",
    "date_formats": "date_format",
}

PathLike = str | os.PathLike[str]


GivenSpec = Mapping[str, Any] | BaseSpec


class PredictArguments(TypedDict, total=False):
    """Each is the flag of the same name. None means the default."""

    table: str | Sequence[str] | None
    query: str | None
    separator: str | None
    encoding: str | None
    header_row: int | None
    layout: Literal["plain", "report"] | None
    decimal: Literal[".", ","] | None
    sheet: str | Sequence[str] | None
    date_format: Mapping[str, str] | None


class _DataArguments(PredictArguments, total=False):
    column_kind: Mapping[str, ColumnKind] | None


class _PlaceArguments(TypedDict, total=False):
    out: PathLike | None
    kernel: PathLike | None
    jupyter_url: str | None
    backend_url: str | None
    sandbox: bool | None
    cell_timeout: float | None


class PlanArguments(_DataArguments, total=False):
    spec: GivenSpec | Sequence[GivenSpec] | PathLike | None
    target: str | None
    metric: str | None
    split: str | None
    exclude: Sequence[str] | None
    positive_class: str | None
    seed: int | None
    server: str | None


class RunArguments(PlanArguments, _PlaceArguments, total=False):
    engine: EngineName | None
    time_budget: float | None
    share: Literal["samples", "schema"] | None
    knowledge: PathLike | None
    max_cost: float | None
    max_steps: int | None
    memory_limit: int | str | None


class RerunArguments(_DataArguments, _PlaceArguments, total=False):
    as_of: str | date | None


class AskArguments(TypedDict, total=False):
    engine: EngineName | None
    knowledge: PathLike | None
    wikipedia: bool | None
    max_cost: float | None
    server: str | None
    sandbox: bool | None


def checked_day(given: object) -> str | None:
    """As ISO text. `03/04/2024` is refused, since it is two days."""
    if given is None:
        return None
    day = given.isoformat()[:10] if isinstance(given, date) else str(given).strip()
    try:
        return date.fromisoformat(day).isoformat()
    except ValueError:
        raise InputError(f"--as-of: expected a day such as 2024-07-31, not {given!r}") from None


def checked_text(text: str, name: str) -> str:
    if not text.strip():
        raise InputError(f"the {name} is empty: say what you want to know")
    if len(text) > MAX_TEXT_CHARACTERS:
        raise InputError(f"the {name} is longer than {MAX_TEXT_CHARACTERS:,} characters")
    return without_url_passwords(text.encode(errors="replace").decode())


def new_run(problem: str, arguments: Mapping[str, Any]) -> Run:
    specs, knowledge = checked_specs(arguments.get("spec")), arguments.get("knowledge")
    problem = "" if specs and not problem.strip() else checked_text(problem, "problem")
    if specs and arguments.get("engine") == "claude":
        raise InputError("a spec is carried out by the built-in engine: leave out --engine claude")
    return Run(
        problem=problem,
        specs=specs,
        options=run_options(arguments),
        goals=read_goals(problem),
        pages=pages_in(Path(knowledge)) if knowledge else [],
    )


def checked_specs(given: Any) -> list[Spec]:
    """From one spec, several, or the path of a JSON file that holds them."""
    if given is None:
        return []
    place = "spec"
    try:
        if isinstance(given, str | os.PathLike):
            place = f"--spec: {given}"
            given = json.loads(Path(given).read_bytes())
        return read_specs(list(given) if isinstance(given, tuple) else given)
    except OSError as error:
        raise InputError(f"{place}: {error.strerror}") from None
    except (json.JSONDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{place}: not valid JSON ({error})") from None
    except ProtocolError as error:
        raise InputError(f"{place}: {error}") from None


def run_options(arguments: Mapping[str, Any]) -> RunOptions:
    given = _among(arguments, RunOptions.model_fields)
    if isinstance(given.get("exclude"), str):
        given["exclude"] = [given["exclude"]]
    if "positive_class" in given:
        given["positive_class"] = str(given["positive_class"])
    try:
        return RunOptions(**given)
    except ValidationError as error:
        fault = faults(error)[0]
        forms = "expected random, grouped:COLUMN or temporal:COLUMN"
        message = forms if fault["field"] == "split" else fault["message"]
        raise InputError(f"--{fault['field'].replace('_', '-')}: {message}") from None


def given_data(data: Any, arguments: Mapping[str, Any]) -> Given:
    """From one file, database or DataFrame, or several, which a mapping names."""
    tables, query = tables_or_query(arguments)
    names = checked_names(data) if isinstance(data, Mapping) else []
    data = list(data.values()) if isinstance(data, Mapping) else data
    listed = data if isinstance(data, list | tuple) else [data]
    items = [item_of(each, tables, query) for each in listed]
    given = Given(items, read_as(arguments), names=names)
    if listed and (tables or query) and not given.selections:
        flag = "--table" if tables else "--query"
        raise InputError(f"{flag} is for a database, and --data names none")
    return given


def tables_or_query(arguments: Mapping[str, Any]) -> tuple[tuple[str, ...], str | None]:
    tables, query = arguments.get("table") or (), arguments.get("query")
    tables = (tables,) if isinstance(tables, str) else tuple(tables)
    if not all(isinstance(text, str) for text in (*tables, query or "")):
        raise InputError("--table and --query: expected text")
    if query is None:
        return tables, None
    if tables:
        raise InputError("give --table or --query, not both")
    if not query.strip("; \t\r\n") or "\0" in query:
        raise InputError("--query: expected a SELECT statement")
    if without_url_passwords(query) != query:
        raise InputError("--query: it holds a URL with a password, and a query is stored")
    return (), checked_text(query, "query")


def read_as(arguments: Mapping[str, Any]) -> ReadAs | None:
    """None if the reader is overruled in nothing."""
    given = {field: arguments.get(name) for field, name in _READ_AS.items()}
    if isinstance(given["sheets"], str):
        given["sheets"] = [given["sheets"]]
    try:
        chosen = ReadAs(**_among(given, _READ_AS))
    except ValidationError as error:
        fault = faults(error)[0]
        flag = _READ_AS[fault["field"].partition(".")[0]].replace("_", "-")
        raise InputError(f"--{flag}: {fault['message']}") from None
    return None if chosen == ReadAs() else chosen


def new_setup(arguments: Mapping[str, Any], settings: Settings) -> Setup:
    """From the settings, and over them the arguments."""
    planning, generating = settings.feedback_api_url, settings.behavior_api_url
    # With only one of the two full URLs set, the other is taken to be beside it.
    base = settings.dslc_base_url or (planning or generating or "").rpartition("/")[0]
    remote = settings.backend_base_url if settings.use_remote_execution else None
    setup = Setup(**setup_changes({"server": base, "backend_url": remote}, settings))
    urls = _among({"planning_url": planning, "generating_url": generating}, Setup.model_fields)
    return setup.replace(**urls).changed(setup_changes(arguments, settings))


def setup_changes(arguments: Mapping[str, Any], settings: Settings) -> dict[str, Any]:
    """A token in a URL moves to `settings`, since the setup is stored."""
    changes = _among(arguments, Setup.model_fields)
    if not changes.get("cell_timeout", 1) > 0:
        raise InputError("--cell-timeout: expected a number of seconds above 0")
    if "backend_url" in changes and changes.keys() & {"jupyter_url", "kernel"}:
        raise InputError("--backend-url cannot be used with --jupyter-url or --kernel")
    if "kernel" in changes and "jupyter_url" not in changes:
        from nbpilot_client.kernels.interpreters import located  # jupyter-client is slow to import

        changes["kernel"] = located(os.fspath(changes["kernel"]))
    if "memory_limit" in changes:
        changes["memory_limit"] = memory_size(changes["memory_limit"])
        if changes.keys() & {"jupyter_url", "backend_url"}:
            raise InputError("--memory-limit is for a local kernel")
    if "jupyter_url" in changes:
        changes["jupyter_url"], token = split_token(changes["jupyter_url"])
        settings.jupyter_token = token or settings.jupyter_token
    if "backend_url" in changes:
        changes["backend_url"], token = split_token(changes["backend_url"])
        changes["notebook_id"] = settings.notebook_id
        settings.nbpilot_token = token or settings.nbpilot_token
    if base := (arguments.get("server") or "").rstrip("/"):
        changes |= {"planning_url": f"{base}/planning", "generating_url": f"{base}/generating"}
    return changes


def memory_size(given: int | str) -> int:
    try:
        size = int(TypeAdapter(ByteSize).validate_python(given))
    except ValidationError:
        size = 0
    if size < 100 * 10**6:
        raise InputError(
            f"--memory-limit: expected a size from 100MB up, such as 4GB, not {given!r}"
        )
    return size


def _among(arguments: Mapping[str, Any], names: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if name in names and value is not None}
