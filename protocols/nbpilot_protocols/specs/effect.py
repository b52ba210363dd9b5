"""The spec of a treatment's effect."""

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


class Effect(Inference):
    """What does a treatment do to an outcome, other things being equal?"""

    model_config = example(kind="effect", outcome="weight", treatment="smokes", adjust=["age"])

    kind: Literal["effect"] = "effect"
    outcome: str = Field(description="The column that the treatment may change.")
    treatment: str = Field(description="The column that says who was treated, or how much.")
    adjust: Sparse[list[str]] = Field(
        [], description="Columns, fixed before the treatment, to hold equal."
    )
    unadjusted: Sparse[bool] = Field(False, description="Adjust for nothing, and do not ask.")
    control: Maybe[Value] = Field(None, description="The treatment's value for the untreated.")
    positive_class: Maybe[Value] = Field(
        None, description="Of an outcome's values, the one whose rate is compared."
    )
    categorical: Sparse[list[str]] = Field(
        [], description="Columns whose numbers are codes, and not amounts."
    )
    randomised: Sparse[bool] = Field(False, description="The treatment was assigned at random.")
    period: Maybe[str] = Field(
        None, description="For difference-in-differences: the column that tells the time."
    )
    after: Maybe[Value] = Field(
        None, description="The first value of `period` in which the treatment applied."
    )

    @model_validator(mode="after")
    def _parts_suit_each_other(self) -> Self:
        require(self.after is None or self.period, "`after` needs a `period`")
        require(not (self.adjust and self.unadjusted), "give `adjust` or `unadjusted`, not both")
        return self
