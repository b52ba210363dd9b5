"""A token: a stretch of the text, and the roles that it can play."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any


@dataclass(frozen=True, eq=False)
class Token:
    """Its `roles` are those of the vocabulary, of a literal, or of what it names in the table.

    A column is also an `amount`, a `date`, a `year`, a `flag` (yes or no), a `category`, an
    `entity` or an `identifier`. `rows` is a word for the rows, and `label` a column's value.
    """

    roles: frozenset[str]
    start: int
    end: int
    text: str
    column: str = ""
    value: Any = None
    """For a label, the values that it may be, by column. For a `choice`, the columns."""
    is_guess: bool = False

    def is_a(self, *roles: str) -> bool:
        return not self.roles.isdisjoint(roles)

    def as_a(self, *roles: str, **changes: Any) -> "Token":
        return replace(self, roles=frozenset(roles), **changes)

    @property
    def word(self) -> str:
        return " ".join(self.text.casefold().split())

    @cached_property
    def code(self) -> str:
        """What patterns see of it."""
        return "\t".join(["", *self.roles, repr(self.word), "\n"])
