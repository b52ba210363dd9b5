"""Why the built-in engine stops."""

from collections.abc import Callable, Sequence
from typing import Any


class Unanswerable(Exception):
    """The built-in engine cannot do this. The message says why, and what can."""


class Undecided(Unanswerable):
    """A spec leaves open what only the user can settle. The message is the question."""

    def __init__(
        self, question: str, options: Sequence[str], settle: Callable[[str], dict[str, Any] | None]
    ) -> None:
        super().__init__(question)
        self.options = list(options)
        self.settle = settle
        """The fields that an answer sets, or None if it settles nothing."""
