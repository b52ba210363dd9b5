"""What all specs are made of."""

from typing import Annotated, Any, Literal, TypeVar

from pydantic import ConfigDict, Field, model_validator
from typing_extensions import Self

from nbpilot_protocols.wire import Sparse, Wire

T = TypeVar("T")
Maybe = Annotated[T | None, Field(exclude_if=lambda value: value is None)]

Value = bool | int | Annotated[float, Field(allow_inf_nan=False)] | str
Comparison = Literal["==", "!=", "<", "<=", ">", ">="]
Op = Literal[Comparison, "in", "not_in", "between", "contains", "missing", "not_missing"]
Period = Literal["hour", "day", "week", "month", "quarter", "year"]
DatePart = Literal["hour", "weekday", "day", "month", "quarter"]


class Strict(Wire):
    """A misspelt field is an error: ignoring it would answer another question."""

    model_config = ConfigDict(extra="forbid")


def require(holds: object, complaint: str) -> None:
    if not holds:
        raise ValueError(complaint)


class Condition(Strict):
    """A test of each row. A missing value passes only `missing`, `!=` and `not_in`."""

    column: str
    op: Op = "=="
    value: Maybe[Value | list[Value]] = Field(
        None,
        description="A list for `in` and `not_in`; both ends, included, for `between`. A date is "
        "ISO text, and without a time stands for its whole day. `contains` ignores letter case.",
    )
    part: Maybe[Literal[DatePart, "year"]] = Field(
        None, description="Test this part of a date, as a number. Monday and January are 1."
    )

    @model_validator(mode="after")
    def _value_suits_op(self) -> Self:
        if self.op in ("missing", "not_missing"):
            require(self.value is None, f"`{self.op}` takes no value")
        elif self.op == "between":
            require(
                isinstance(self.value, list) and len(self.value) == 2, "`between` takes two values"
            )
        elif self.op in ("in", "not_in"):
            require(
                isinstance(self.value, list) and self.value, f"`{self.op}` takes a list of values"
            )
        else:
            require(isinstance(self.value, int | float | str), f"`{self.op}` takes one value")
        return self

    @property
    def values(self) -> list[Value]:
        if isinstance(self.value, list):
            return self.value
        return [] if self.value is None else [self.value]


class BaseSpec(Strict):
    kind: str
    where: Sparse[list[Condition]] = Field([], description="Use the rows that pass all of these.")
    allow_gaps: Sparse[bool] = Field(
        False, description="Go on without asking, though most rows lack a value that is needed."
    )
    use_codes: Sparse[list[str]] = Field(
        [], description="Labelled columns of a statistics file, to use as the numbers it stores."
    )


def example(**fields: Any) -> ConfigDict:
    """For `nbpilot analyses`, and for the schema."""
    return ConfigDict(json_schema_extra={"examples": [fields]})
