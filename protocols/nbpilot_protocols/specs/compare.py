"""The spec of a comparison."""

from typing import Annotated, Literal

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


class Compare(Inference):
    """Do the groups differ? Did the variant win? Tests means, rates, counts or ordered answers."""

    model_config = example(kind="compare", outcome="converted", group="variant", control="A")

    kind: Literal["compare"] = "compare"
    outcome: str = Field(description="The column to compare.")
    group: Maybe[str] = Field(None, description="The column whose values are the groups.")
    control: Maybe[Value] = Field(None, description="The group that the others are set against.")
    pair: Maybe[str] = Field(None, description="The unit that was measured in each group.")
    against: Maybe[str] = Field(
        None, description="In place of `group`: a second column, paired with `outcome` in each row."
    )
    more_outcomes: Sparse[list[str]] = Field(
        [], description="Further columns to compare. The tests are corrected together."
    )
    positive_class: Maybe[Value] = Field(
        None, description="Of an outcome's values, the one whose rate is compared."
    )
    trials: Maybe[str] = Field(
        None, description="If `outcome` counts successes: the column that counts the attempts."
    )
    frequency: Maybe[str] = Field(
        None, description="In a table of counts: the column that says how many cases a row is."
    )
    order: Sparse[list[Value]] = Field(
        [], description="An ordered outcome's answers, from the lowest to the highest."
    )
    baseline: Maybe[str] = Field(
        None, description="A measurement from before the test, to adjust for."
    )
    randomised: Sparse[bool] = Field(False, description="The groups were assigned at random.")
    allocation: Sparse[dict[str, Annotated[float, Field(gt=0, allow_inf_nan=False)]]] = Field(
        {}, description="Each group's planned share of an experiment, if they are not equal."
    )

    @model_validator(mode="after")
    def _one_thing_to_compare_with(self) -> Self:
        require((self.group is None) != (self.against is None), "give either `group` or `against`")
        require(
            not (self.against and (self.pair or self.more_outcomes or self.trials or self.baseline))
            and (self.against is None or self.control is None),
            "`against` takes no `control`, `pair`, `more_outcomes`, `trials` or `baseline`",
        )
        require(not (self.pair and self.independent), "give `pair` or `independent`, not both")
        require(
            not (self.frequency and (self.pair or self.cluster or self.trials)),
            "`frequency` takes no `pair`, `cluster` or `trials`",
        )
        return self
