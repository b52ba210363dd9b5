"""The ways in which work ends early."""

from typing import Literal


class InputError(ValueError):
    """Bad usage or input. The message names the cause; nothing was changed."""


class Unchosen(InputError):
    """Only the user can say which of a database's tables are meant."""

    def __init__(self, question: str, options: list[str]) -> None:
        super().__init__(f"{question} Use --table, or --query.")
        self.question, self.options = question, options


class Stopped(Exception):
    """The run cannot go on now. It is saved, and `resume` takes it up again."""

    def __init__(
        self, message: str, status: Literal["failed", "paused", "needs_input"] = "failed"
    ) -> None:
        super().__init__(message)
        self.status = status


class StepFailed(Stopped):
    """The current step could not be done. `resume` starts it anew."""
