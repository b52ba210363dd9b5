"""Reads and checks a jobs file."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import orjson
from pydantic import ConfigDict, ValidationError, create_model

from nbpilot_client import service
from nbpilot_client.arguments import RunArguments, given_data
from nbpilot_client.databases.address import is_url
from nbpilot_client.errors import InputError
from nbpilot_client.given import Item
from nbpilot_protocols.request import Run
from nbpilot_protocols.wire import explain

SUMMARY = "summary.csv"

_NAME = re.compile(r"[^\W_]([\w.-]{0,58}\w)?")
_FIELDS: dict[str, Any] = {
    **{name: (kind, None) for name, kind in RunArguments.__annotations__.items() if name != "out"},
    "name": (str, ...),
    "problem": (str, ""),
    "spec": (dict[str, Any] | list[Any] | str | None, None),
    "data": (list[str], []),
    "kernel": (str | None, None),
    "table": (list[str] | None, None),
    "sheet": (list[str] | None, None),
    "knowledge": (str | None, None),
    "positive_class": (str | bool | int | float | None, None),
}
_Line = create_model("Job", __config__=ConfigDict(extra="forbid", strict=True), **_FIELDS)


@dataclass(frozen=True)
class Job:
    name: str
    run: Run
    data: Sequence[Item]
    knowledge: Path | None
    arguments: dict[str, Any]
    """The other keyword arguments of `run`."""
    place: str
    """The file and line, for messages."""


def read_jobs(file: Path) -> list[Job]:
    try:
        lines = file.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines()
    except OSError as error:
        raise InputError(f"{file}: {error.strerror}") from None
    jobs, taken = [], {SUMMARY: "the summary table"}
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        place = f"{file}, line {number}"
        try:
            job = _job(line, file.absolute().parent, place)
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
        # Some file systems ignore case.
        if other := taken.get(job.name.casefold()):
            raise InputError(f"{place}: the name {job.name!r} is taken by {other}")
        taken[job.name.casefold()] = f"line {number}"
        jobs.append(job)
    if not jobs:
        raise InputError(f"{file} holds no job")
    return jobs


def _job(line: bytes, beside: Path, place: str) -> Job:
    arguments = _fields(line)
    name, problem = arguments.pop("name"), arguments.pop("problem")
    if not _NAME.fullmatch(name):
        raise InputError(
            f"the name {name[:80]!r} cannot name a folder: use up to 60 letters, digits, "
            "'_', '-' and '.', with a letter or digit at each end"
        )
    data = [path if is_url(path) else beside / path for path in arguments.pop("data")]
    knowledge = beside / given if (given := arguments.pop("knowledge", None)) else None
    spec = beside / given if isinstance(given := arguments.pop("spec", None), str) else given
    for key in ("server", "jupyter_url", "backend_url"):
        if _may_hold_token(arguments.get(key, "")):
            raise InputError(f"{key}: tokens are not sent to workers; set it in their environment")
    if arguments.get("max_steps", 0) < 0:
        raise InputError("max_steps: expected 0 or more")
    run = service.check(problem, data, arguments | {"knowledge": knowledge, "spec": spec})
    items = given_data(data, arguments).data
    arguments = {key: value for key, value in arguments.items() if key not in ("table", "query")}
    return Job(name, run, items, knowledge, arguments, place)


def _fields(line: bytes) -> dict[str, Any]:
    try:
        fields = orjson.loads(line)
    except orjson.JSONDecodeError as error:
        raise InputError(f"not valid JSON ({error.msg})") from None
    if not isinstance(fields, dict):
        raise InputError('expected an object, such as {"name": ..., "problem": ..., "data": ...}')
    if "out" in fields:
        raise InputError("out: a job's folder is its name, under --out")
    for key in ("data", "exclude", "sheet", "table"):
        if isinstance(fields.get(key), str):
            fields[key] = [fields[key]]
    try:
        checked = _Line.model_validate(fields).model_dump(exclude_none=True)
    except ValidationError as error:
        raise InputError(explain(error)) from None
    for key, value in checked.items():
        if any("\0" in text for text in flag_values(value)):
            raise InputError(f"{key}: it holds a null character")
    return checked


def flag_values(argument: Any) -> list[str]:
    """What follows the argument's flag, each time that it is given."""
    if isinstance(argument, dict):
        return [f"{column}={value}" for column, value in argument.items()]
    return [str(one) for one in (argument if isinstance(argument, list) else [argument])]


def _may_hold_token(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError as error:
        raise InputError(f"a URL is malformed: {error}") from None
    return "@" in parts.netloc or bool(parts.query)
