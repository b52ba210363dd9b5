"""The spec of an exploration."""

from typing import Literal

from pydantic import Field

from nbpilot_protocols.specs.base import example
from nbpilot_protocols.specs.inference import Inference
from nbpilot_protocols.wire import Sparse

Topic = Literal["missing", "outliers", "segments", "columns", "relation", "trend", "distribution"]


class Explore(Inference):
    """What stands out? Describes columns, and how they go together."""

    model_config = example(kind="explore", columns=["price", "region"])

    kind: Literal["explore"] = "explore"
    columns: Sparse[list[str]] = Field(
        [],
        description="Look at these alone. One gives its distribution; two give how the first "
        "goes with the second.",
    )
    exclude: Sparse[list[str]] = Field([], description="Columns to leave out.")
    focus: Sparse[list[str]] = Field([], description="Columns to relate all the others to.")
    topics: Sparse[list[Topic]] = Field([], description="What the summary should lead with.")
