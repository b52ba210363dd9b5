"""The base of every wire type."""

import inspect
import operator
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from typing_extensions import Self

T = TypeVar("T")

Sparse = Annotated[T, Field(exclude_if=operator.not_)]
"""A field that is left out of the JSON while it is empty."""

# Not `list` and `dict`: pydantic reads each factory's signature, which is slow for a built-in.
_FACTORIES: dict[type, Callable[[], Any]] = {list: lambda: [], dict: lambda: {}}  # noqa: PIE807


class ProtocolError(ValueError):
    """A message or document that the protocol does not allow."""


class Wire(BaseModel):
    """Immutable, and keeps fields that it does not know."""

    model_config = ConfigDict(
        extra="allow",
        frozen=True,
        defer_build=True,
        validate_by_name=True,
        serialize_by_alias=True,
    )

    def __init_subclass__(cls, **settings: Any) -> None:
        """Makes `= []` and `= {}` factories, since pydantic's way of copying a default is slow."""
        super().__init_subclass__(**settings)
        for name in inspect.get_annotations(cls):
            default = vars(cls).get(name)
            if default in ([], {}):
                setattr(cls, name, Field(default_factory=_FACTORIES[type(default)]))

    def replace(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def wire(self) -> dict[str, Any]:
        """As JSON data, with absent parts left out rather than null."""
        return self.model_dump(mode="json", exclude_none=True)


def faults(error: ValidationError) -> list[dict[str, str]]:
    """Each fault's field and cause. The offending value is not repeated: it may be huge."""
    return [
        {"field": ".".join(map(str, fault["loc"])) or "body", "message": fault["msg"][:300]}
        for fault in error.errors()[:10]
    ]


def explain(error: ValidationError) -> str:
    return "; ".join(f"{fault['field']}: {fault['message']}" for fault in faults(error))
