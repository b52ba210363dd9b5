"""The spec of a regression."""

from typing import Annotated, Literal

from pydantic import Field

from nbpilot_protocols.specs.base import (
    Maybe,
    Value,
    example,
)
from nbpilot_protocols.specs.inference import Inference
from nbpilot_protocols.wire import Sparse


class Regress(Inference):
    """The coefficient table of a linear, logistic or Poisson regression."""

    model_config = example(kind="regress", outcome="wage", terms=["education", "age", "region"])

    kind: Literal["regress"] = "regress"
    outcome: str = Field(description="The column to explain.")
    terms: list[str] = Field(
        min_length=1, description="The columns that explain it. The first is the headline."
    )
    family: Maybe[Literal["linear", "logistic", "poisson"]] = Field(
        None, description="If not given, the outcome decides."
    )
    categorical: Sparse[list[str]] = Field(
        [], description="Terms whose numbers are codes, and not amounts."
    )
    reference: Sparse[dict[str, Value]] = Field(
        {}, description="For a category, the level that the others are set against."
    )
    logs: Sparse[list[str]] = Field(
        [], description="The terms, or the outcome, to take the natural logarithm of."
    )
    interactions: Sparse[list[Annotated[list[str], Field(min_length=2, max_length=2)]]] = Field(
        [], description="Pairs of terms. A term paired with itself is its square."
    )
    positive_class: Maybe[Value] = Field(
        None, description="Of a logistic outcome's values, the one whose odds are modelled."
    )
    exposure: Maybe[str] = Field(
        None, description="For counts: the time or size that each was counted over."
    )
    frequency: Maybe[str] = Field(
        None, description="In a table of counts: the column that says how many cases a row is."
    )
    errors: Maybe[Literal["classical", "robust"]] = Field(
        None, description="The standard errors. If not given, the data decides."
    )
