"""The spec of a survival analysis."""

from typing import Literal

from pydantic import Field, model_validator
from typing_extensions import Self

from nbpilot_protocols.specs.base import (
    Maybe,
    Value,
    example,
    require,
)
from nbpilot_protocols.specs.inference import Inference
from nbpilot_protocols.wire import Sparse


class Survival(Inference):
    """How long until it happens, and what changes that? Kaplan-Meier curves and Cox regression."""

    model_config = example(kind="survival", time="months", event="churned", group="plan")

    kind: Literal["survival"] = "survival"
    time: Maybe[str] = Field(None, description="How long each row was followed.")
    event: Maybe[str] = Field(None, description="Whether it ended in the event, or was censored.")
    event_value: Maybe[Value | list[Value]] = Field(
        None, description="The values of `event` that mean it happened."
    )
    uncensored: Sparse[bool] = Field(
        False, description="In place of `event`: every row ended in the event."
    )
    start: Maybe[str] = Field(
        None, description="In place of `time`: the date on which a row began."
    )
    end: Maybe[str] = Field(None, description="The date on which it ended. Empty means not yet.")
    as_of: Maybe[str] = Field(
        None, description="The ISO date up to which rows were followed, if not the data's last."
    )
    group: Maybe[str] = Field(None, description="The column whose values each get a curve.")
    control: Maybe[Value] = Field(None, description="The group that the others are set against.")
    adjust: Sparse[list[str]] = Field([], description="Further terms of the Cox regression.")
    categorical: Sparse[list[str]] = Field(
        [], description="Terms whose numbers are codes, and not amounts."
    )

    @model_validator(mode="after")
    def _parts_suit_each_other(self) -> Self:
        require(not (self.event and self.uncensored), "give `event` or `uncensored`, not both")
        require(self.event_value != [], "`event_value` takes at least one value")
        return self
