"""The spec of a search for outliers."""

from typing import Literal

from pydantic import Field

from nbpilot_protocols.specs.base import (
    BaseSpec,
    Maybe,
    Period,
    example,
)
from nbpilot_protocols.wire import Sparse


class Outliers(BaseSpec):
    """Which rows or periods are unusual, and why?"""

    model_config = example(kind="outliers", columns=["amount", "quantity"], series=["product"])

    kind: Literal["outliers"] = "outliers"
    columns: Sparse[list[str]] = Field([], description="Look at these alone.")
    exclude: Sparse[list[str]] = Field([], description="Columns to leave out.")
    time: Maybe[str] = Field(
        None, description="Judge values against the trend and season in this column."
    )
    time_parts: Sparse[list[str]] = Field(
        [], description="If `time` holds years: the columns with the month, or the like."
    )
    interval: Maybe[Period] = Field(
        None, description="With `time`: judge periods of this length, and not rows."
    )
    series: Sparse[list[str]] = Field(
        [], description="Judge each row against those that share these columns' values."
    )
    time_series: Maybe[list[str]] = Field(
        None,
        description="Without `time`: a column of dates, and any that tell its series apart, to "
        "judge by as well. Found if the table plainly is a time series; [] turns that off.",
    )
    aggregate: Maybe[Literal["sum", "mean", "count"]] = Field(
        None,
        description="With `interval`: how the rows of a period become one number. Without it, "
        "amounts such as revenue are summed, and levels such as price are averaged.",
    )
