"""The spec of a prediction."""

from typing import Annotated, Literal

from pydantic import Field

from nbpilot_protocols.goals import METRICS
from nbpilot_protocols.specs.base import BaseSpec, Maybe, Value, example
from nbpilot_protocols.wire import Sparse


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
