"""What the kernel has to say about a behavior."""

from pydantic import Field

from nbpilot_protocols.wire import Sparse, Wire


class Check(Wire):
    expression: str
    passed: bool
    error: Sparse[str | None] = None


class Failure(Wire):
    """Why a behavior stopped. The client has taken the cell out of the notebook."""

    name: str
    message: str = ""
    traceback: str = ""
    source: str = ""
    cell_id: Sparse[str] = Field(
        "", description="Of a flawed cell, which stays until it is mended."
    )


class Feedback(Wire):
    behavior_id: str | None = None
    actions_executed: int = 0
    actions_succeeded: int = 0
    sections_added: int = 0
    last_action_result: str | None = "success"
    criteria: Sparse[list[Check]] = Field(
        [], description="The step's acceptance, then the filter's `validation_required`."
    )
    produced: Sparse[list[str]] = []
    missing: Sparse[list[str]] = Field([], description="Expected variables that do not exist.")
    error: Sparse[Failure | None] = None
    flaws: Sparse[list[Failure]] = Field(
        [], description="Of `mendable` templates. If nothing else failed, the first is `error`."
    )
    cells_run: int | None = Field(None, description="Code cells that ran well in this step.")
    failures: Sparse[int] = Field(0, description="Behaviors of this step that ended in an error.")

    @property
    def passed(self) -> bool:
        """Whether the kernel has nothing against the step being done."""
        broke = self.error or self.last_action_result in ("error", "failure")
        return not broke and all(check.passed for check in self.criteria)
