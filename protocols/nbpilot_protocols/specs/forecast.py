"""The spec of a forecast."""

from typing import Annotated, Literal

from pydantic import Field

from nbpilot_protocols.specs.base import (
    BaseSpec,
    Maybe,
    Period,
    example,
)
from nbpilot_protocols.wire import Sparse


class Forecast(BaseSpec):
    """What comes next? Forecasts one series or many, with intervals from a backtest."""

    model_config = example(
        kind="forecast",
        target="revenue",
        time="date",
        horizon=6,
        interval="month",
        series=["store"],
    )

    kind: Literal["forecast"] = "forecast"
    target: Maybe[str] = Field(
        None, description="The column to forecast. Without one, `aggregate` may count rows."
    )
    more_targets: Sparse[list[str]] = Field(
        [], description="Further columns, each a series like `target`."
    )
    time: Maybe[str] = Field(None, description="The column that tells the time.")
    time_parts: Sparse[list[str]] = Field(
        [], description="If `time` holds years: the quarter, the week, or the month, day and hour."
    )
    period_columns: Sparse[list[str]] = Field(
        [], description="In place of `target`: columns that each hold one period, and name it."
    )
    horizon: Maybe[Annotated[int, Field(ge=1)]] = Field(None, description="How many periods ahead.")
    interval: Maybe[Period] = Field(None, description="The length of a period.")
    unit: Maybe[Period] = Field(None, description="What `horizon` counts, if not `interval`.")
    until: Maybe[str] = Field(
        None, description="In place of `horizon`: the last day, as an ISO date."
    )
    series: Sparse[list[str]] = Field([], description="Columns whose values each have a series.")
    aggregate: Maybe[Literal["sum", "mean", "count"]] = Field(
        None, description="How the rows of one period become one number."
    )
    gaps: Maybe[Literal["zero", "unknown"]] = Field(
        None, description="What a period with no value stands for."
    )
    known: Sparse[list[str]] = Field(
        [], description="Columns known in advance. Rows with no `target` give their future."
    )
