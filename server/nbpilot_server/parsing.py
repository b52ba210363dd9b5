"""Reads a request's body, or says which field is at fault."""

from contextlib import suppress
from functools import lru_cache
from typing import Any

import orjson
from pydantic import ValidationError

from nbpilot_protocols.profile import FileProfile
from nbpilot_protocols.request import Request
from nbpilot_protocols.wire import explain, faults

MAX_NESTING = 64


class InvalidRequest(Exception):
    def __init__(self, status: int, message: str, fields: list[dict[str, str]]) -> None:
        self.status, self.body = status, {"error": message, "fields": fields}


def parse(body: bytes) -> Request:
    try:
        data = orjson.loads(body)
    except orjson.JSONDecodeError as error:
        fault = {"field": "body", "message": f"not JSON: {error}"}
        raise InvalidRequest(400, f"body: {fault['message']}", [fault]) from None
    data = _with_profiles_read(data)
    if _is_too_deep(data):
        fault = {"field": "body", "message": f"nested more than {MAX_NESTING} deep"}
        raise InvalidRequest(422, f"body: {fault['message']}", [fault])
    try:
        return Request.model_validate(data)
    except ValidationError as error:
        raise InvalidRequest(422, explain(error), faults(error)) from None


def _with_profiles_read(data: Any) -> Any:
    """A wide table's profile is most of each request, and the same all through a run."""
    match data:
        case {"run": {"files": [_, *_] as files} as run}:
            # If they are at fault, validating the whole request will name the field.
            with suppress(ValueError, TypeError):
                return data | {"run": run | {"files": _profiles(orjson.dumps(files))}}
    return data


@lru_cache(maxsize=8)
def _profiles(content: bytes) -> list[FileProfile]:
    files = orjson.loads(content)
    if _is_too_deep(files):
        raise ValueError("too deep")
    return [FileProfile.model_validate(file) for file in files]


def _is_too_deep(data: Any) -> bool:
    level = [data] if isinstance(data, dict | list) else []
    for _ in range(MAX_NESTING):
        level = [
            child
            for parent in level
            for child in (parent.values() if isinstance(parent, dict) else parent)
            if isinstance(child, dict | list)
        ]
    return bool(level)
