"""Specs: what an analysis is asked to do. Prose, flags, `--spec` and forms all end in one.

>>> read_specs({"kind": "query", "measures": [{"aggregate": "sum", "column": "revenue"}],
...             "by": ["region"]})[0].wire()
{'kind': 'query', 'measures': [{'aggregate': 'sum', 'column': 'revenue'}], \
'by': [{'column': 'region'}]}
"""

from typing import Annotated, Any, get_args

from pydantic import Field, TypeAdapter, ValidationError

from nbpilot_protocols.specs.base import (
    BaseSpec,
    Comparison,
    Condition,
    DatePart,
    Maybe,
    Op,
    Period,
    Strict,
    Value,
)
from nbpilot_protocols.specs.cohorts import Cohorts
from nbpilot_protocols.specs.compare import Compare
from nbpilot_protocols.specs.effect import Effect
from nbpilot_protocols.specs.explore import Explore, Topic
from nbpilot_protocols.specs.forecast import Forecast
from nbpilot_protocols.specs.inference import Inference
from nbpilot_protocols.specs.outliers import Outliers
from nbpilot_protocols.specs.predict import Predict
from nbpilot_protocols.specs.query import (
    Aggregate,
    Group,
    Measure,
    Operand,
    Query,
    Statistic,
    Threshold,
)
from nbpilot_protocols.specs.regress import Regress
from nbpilot_protocols.specs.segment import Segment
from nbpilot_protocols.specs.survival import Survival
from nbpilot_protocols.wire import ProtocolError, Wire, explain

__all__ = [
    "KINDS",
    "MOST_SPECS",
    "Aggregate",
    "BaseSpec",
    "Cohorts",
    "Compare",
    "Comparison",
    "Condition",
    "DatePart",
    "Effect",
    "Explore",
    "Forecast",
    "Group",
    "Inference",
    "Maybe",
    "Measure",
    "Op",
    "Operand",
    "Outliers",
    "Period",
    "Predict",
    "Query",
    "Reading",
    "Regress",
    "Section",
    "Segment",
    "Spec",
    "Statistic",
    "Strict",
    "Survival",
    "Threshold",
    "Topic",
    "Value",
    "read_specs",
]

MOST_SPECS = 12

Spec = Annotated[
    Predict
    | Explore
    | Query
    | Compare
    | Regress
    | Effect
    | Survival
    | Forecast
    | Segment
    | Outliers
    | Cohorts,
    Field(discriminator="kind"),
]

KINDS: dict[str, type[BaseSpec]] = {
    spec.model_fields["kind"].default: spec for spec in get_args(get_args(Spec)[0])
}


class Reading(Wire):
    """How a problem was read. It is complete when it has no `question`."""

    specs: list[Spec] = Field([], description="If incomplete, the nearest reading.")
    unread: list[str] = Field([], description="The words that were not understood.")
    question: str | None = Field(None, description="What is needed before any work can start.")
    options: list[str] = Field([], description="Answers to the question that would do.")
    descriptions: list[str] = Field([], description="Each spec in plain words.")
    notes: list[str] = Field([], description="What the reading had to choose.")


class Section(Wire):
    """The part of a notebook that carries out one spec."""

    number: int = Field(description="Never used twice in a notebook.")
    spec: Spec
    place: int = Field(0, description="Its rank in the summary, which a redone section keeps.")
    suffix: str = Field("", description="Tells its files from those of others of its kind.")
    steps: list[str] = []


def read_specs(data: Any) -> list[Spec]:
    """From one spec or a list of them. Raises `ProtocolError`, naming the field at fault."""
    items = data if isinstance(data, list) else [data]
    if not 1 <= len(items) <= MOST_SPECS:
        raise ProtocolError(f"expected from 1 to {MOST_SPECS} specs, got {len(items):,}")
    try:
        return [TypeAdapter(Spec).validate_python(item) for item in items]
    except ValidationError as error:
        raise ProtocolError(f"invalid spec: {explain(error)}") from None
