"""What the engine remembers between requests, through the client."""

from typing import Any

from pydantic import ValidationError
from typing_extensions import Self

from nbpilot_protocols.request import Run
from nbpilot_protocols.result import Task
from nbpilot_protocols.specs import Spec
from nbpilot_protocols.wire import Wire

FIRST_NOTES, LAST_NOTES = 8, 6


class Failed(Wire):
    """A built-in analysis that began, and could not finish."""

    spec: Spec
    reason: str


class Memory(Wire):
    """The `engine_state`. Stored runs hold it, so a field is never renamed."""

    title: str = ""
    reading: str = ""  # how the plan read the question
    task: Task | None = None
    first_step: str = ""  # of the model's own, if analyses came before it
    notes: list[str] = []
    has_seen_plot: bool = False
    answering: bool = False  # the next behavior is to give the final answer
    answer: dict[str, Any] | None = None  # which the model has written already
    has_answered: bool = False
    # Of built-in analyses:
    analyses: dict[str, Any] | None = None  # the built-in engine's own memory
    last_section: int = 0
    failed: list[Failed] = []
    back_to: str = ""  # the step at which the last of those began, until the run is there again
    # In a follow-up, what the next behavior is to do:
    patches: list[dict[str, Any]] = []
    rewriting: str = ""  # a step's id
    instruction: str = ""

    @classmethod
    def of(cls, run: Run) -> Self:
        try:
            return cls.model_validate(run.engine_state or {})
        except ValidationError:
            return cls()

    def noting(self, notes: list[str]) -> Self:
        """The first notes are of the data and stay true, so those in the middle give way."""
        every = list(dict.fromkeys([*self.notes, *notes]))
        return self.replace(notes=every[:FIRST_NOTES] + every[FIRST_NOTES:][-LAST_NOTES:])
