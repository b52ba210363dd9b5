"""What the specs of the statistical analyses share."""

from pydantic import Field, model_validator
from typing_extensions import Self

from nbpilot_protocols.specs.base import (
    BaseSpec,
    Maybe,
    require,
)
from nbpilot_protocols.wire import Sparse


class Inference(BaseSpec):
    """Its intervals depend on which rows are independent of each other."""

    cluster: Maybe[str] = Field(
        None,
        description="The unit that has several rows, such as a patient. By default one is sought.",
    )
    independent: Sparse[bool] = Field(
        False, description="Take the rows as independent, whatever repeats in them."
    )

    @model_validator(mode="after")
    def _one_view_of_the_rows(self) -> Self:
        require(
            not (self.cluster and self.independent), "give `cluster` or `independent`, not both"
        )
        return self
