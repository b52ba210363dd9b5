"""The spec of a segmentation."""

from typing import Annotated, Literal

from pydantic import Field

from nbpilot_protocols.specs.base import (
    BaseSpec,
    Maybe,
    example,
)
from nbpilot_protocols.wire import Sparse


class Segment(BaseSpec):
    """Which kinds of rows are there? Finds segments, describes them, and assigns new rows."""

    model_config = example(kind="segment", features=["age", "income", "region"])

    kind: Literal["segment"] = "segment"
    features: Sparse[list[str]] = Field([], description="Segment by these columns alone.")
    exclude: Sparse[list[str]] = Field([], description="Columns to leave out.")
    count: Maybe[Annotated[int, Field(ge=2, le=30)]] = Field(
        None, description="How many segments. If not given, stability decides."
    )
    entity: Maybe[str] = Field(
        None, description="Whose rows they are. Each one's rows are summed up first."
    )
    time: Maybe[str] = Field(None, description="With `entity`: the dates that give recency.")
    value: Maybe[str] = Field(None, description="With `entity`: the amount that gives value.")
    quantity: Maybe[str] = Field(
        None, description="If `value` is the price of one unit: the column that counts the units."
    )
