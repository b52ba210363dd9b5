"""The spec of a cohort analysis."""

from typing import Literal

from pydantic import Field

from nbpilot_protocols.specs.base import (
    BaseSpec,
    Maybe,
    Period,
    example,
)


class Cohorts(BaseSpec):
    """Who comes back? Retention and value by first period."""

    model_config = example(kind="cohorts", entity="customer", time="date", interval="month")

    kind: Literal["cohorts"] = "cohorts"
    entity: Maybe[str] = Field(None, description="The column that says whose row it is.")
    time: Maybe[str] = Field(None, description="The date of each row.")
    interval: Maybe[Period] = Field(None, description="The length of a period.")
    value: Maybe[str] = Field(None, description="An amount to add up for each cohort.")
    start: Maybe[str] = Field(
        None, description="The date that sets the cohort, such as sign-up, if not the first row's."
    )
