"""What a run found, as `result.json` holds it."""

from typing import Literal

from pydantic import Field
from typing_extensions import Self

from nbpilot_protocols.specs import Spec
from nbpilot_protocols.wire import Sparse, Wire

Status = Literal["completed", "goal_not_met", "failed", "needs_input", "paused", "cancelled"]

MODEL_FILE = "model.pkl"
"""Where a notebook saves its model, with cloudpickle, for `nbpilot predict`."""

RESULTS_FOLDER = "results"
"""Where a notebook writes the tables that it reports."""


class Task(Wire):
    kind: Literal[
        "regression",
        "classification",
        "exploration",
        "question",
        "compare",
        "regress",
        "effect",
        "survival",
        "forecast",
        "segment",
        "outliers",
        "cohorts",
    ]
    target: str | None = None
    metric: str | None = None
    validation: Literal["random", "grouped", "temporal"] | None = None


class Usage(Wire):
    model_calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost_usd: float = 0

    def __add__(self, other: Self) -> Self:
        return self.replace(
            **{name: getattr(self, name) + getattr(other, name) for name in Usage.model_fields}
        )

    def __sub__(self, other: Self) -> Self:
        return self.replace(
            **{name: getattr(self, name) - getattr(other, name) for name in Usage.model_fields}
        )


class Criterion(Wire):
    step: str
    expression: str
    passed: bool
    superseded: Sparse[bool] = Field(
        False, description="It failed, and the planner then changed the step's acceptance."
    )


class GoalResult(Wire):
    goal: str
    value: float | None = Field(description="Null when the run never measured it.")
    met: bool


class Clarification(Wire):
    question: str
    options: list[str] = []


class Estimate(Wire):
    """With its 95% interval."""

    name: str = Field(description="The column, or `column[level]` for a category.")
    measure: str
    value: float | None = None
    low: float | None = None
    high: float | None = None
    p: float | None = None


class Findings(Wire):
    """What the notebook has reported so far."""

    answer: str = ""
    details: Sparse[str] = Field("", description="How far to trust the answer.")
    task: Task | None = None
    metrics: dict[str, float] = {}
    excluded_columns: dict[str, str] = {}
    warnings: list[str] = []
    specs: list[Spec] = []
    rows_used: int | None = None
    estimates: list[Estimate] = []
    tables: dict[str, str] = Field({}, description="Paths in the run folder, by name.")


class Result(Findings):
    format: Literal[1] = 1
    status: Status
    engine: str
    criteria: list[Criterion] = []
    goals: list[GoalResult] = []
    usage: Usage = Field(default_factory=Usage)
    message: Sparse[str] = Field("", description="Why the run stopped, and how to go on.")
    changes: Sparse[list[str]] = Field([], description="Of a rerun, since the run before it.")
    clarification: Sparse[Clarification | None] = None
    folder: str = Field("", description="The run folder.")
