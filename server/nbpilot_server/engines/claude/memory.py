"""What the engine remembers between requests, through the client."""

from typing import Any, Self

from pydantic import ValidationError

from nbpilot_protocols.request import Run
from nbpilot_protocols.result import Task
from nbpilot_protocols.wire import Wire


class Memory(Wire):
    """The `engine_state`. Stored runs hold it, so a field is never renamed."""

    title: str = ""
    reading: str = ""  # how the plan read the question
    task: Task | None = None
    answering: bool = False  # the next behavior is to give the final answer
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
