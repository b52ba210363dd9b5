"""The spec of a prediction."""

from typing import Annotated, Literal

from pydantic import Field

from nbpilot_protocols.goals import METRICS
from nbpilot_protocols.specs.base import BaseSpec, Condition, Maybe, Value, example
from nbpilot_protocols.wire import Sparse

Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Days = Annotated[int, Field(gt=0, le=3660)]


class Predict(BaseSpec):
    """What will a row's value be? Builds, tests and saves a model."""

    model_config = example(kind="predict", target="churned", exclude=["postcode"])

    kind: Literal["predict"] = "predict"
    target: str = Field(description="The column to predict.")
    features: Sparse[list[str]] = Field([], description="Predict from these columns alone.")
    exclude: Sparse[list[str]] = Field([], description="Columns to leave out.")
    keep: Sparse[list[str]] = Field(
        [], description="Columns to use even if they look like identifiers or leaks."
    )
    task: Maybe[Literal["regression", "classification"]] = None
    metric: Maybe[str] = Field(None, description="What ranks the models.", examples=[*METRICS])
    split: Maybe[Annotated[str, Field(pattern=r"^(random|(grouped|temporal):[\s\S]+)$")]] = Field(
        None, description="`random`, `grouped:COLUMN` or `temporal:COLUMN`."
    )
    positive_class: Maybe[Value] = Field(None, description="Of two classes, the one to detect.")
    duplicates: Maybe[Literal["keep", "drop"]] = Field(
        None, description="What to do with rows that repeat another."
    )
    missing: Maybe[Literal["flag", "fill", "drop"]] = Field(
        None, description="Flag the gaps for the models, fill them, or drop mostly empty columns."
    )
    entity: Maybe[str] = Field(
        None, description="The key of those to predict for. Their other tables are summed up."
    )
    as_of: Maybe[str] = Field(
        None,
        description="A day, as 2024-06-30. Nothing dated later is an input. With `within_days` "
        "alone, it is the last day of the data.",
    )
    within_days: Maybe[Days] = Field(
        None, description="`target` is then a date, which is to fall in so many days after `as_of`."
    )
    outcome: Maybe[Literal["first", "any", "again", "none"]] = Field(
        None,
        description="What those days hold: the `first` such date, `any`, one `again` after an "
        "earlier one, or `none` any more.",
    )
    counting: Sparse[list[Condition]] = Field(
        [], description="Only the rows of the target's table that pass these make the outcome."
    )
    active_days: Maybe[Days] = Field(
        None, description="Only those with such a date in so many days up to `as_of` are at risk."
    )
    dated_by: Sparse[list[str]] = Field(
        [], description="For each table, the column that says when a row came to exist."
    )
    left_on: Maybe[str] = Field(None, description="The date from which one is no longer at risk.")
    complete_until: Maybe[str] = Field(
        None, description="The last day that the records cover, if their dates do not show it."
    )
    all_history: Sparse[bool] = Field(
        False, description="Without `as_of`: every dated row was known before the target was."
    )
    capacity: Maybe[Positive] = Field(
        None, description="How many rows can be acted on: a count or, below 1, a share."
    )
    miss_cost: Maybe[Positive] = Field(
        None, description="The cost of a positive row that is not acted on."
    )
    action_cost: Maybe[Positive] = Field(
        None, description="The cost of acting on a row, whatever its class."
    )
    false_alarm_cost: Maybe[Positive] = Field(
        None, description="The cost of acting on a row that is not positive."
    )
    threshold: Maybe[Annotated[float, Field(gt=0, lt=1)]] = Field(
        None, description="Act on rows from this probability up."
    )
