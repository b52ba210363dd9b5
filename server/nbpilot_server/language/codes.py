"""Numbers that are codes, whose spelling matters: version 2.10 is not 2.1."""

from contextlib import suppress

from nbpilot_protocols.profile import ColumnProfile
from nbpilot_server.table import labels


def spellings_of(number: float, column: ColumnProfile) -> list[str]:
    """The ways in which a column writes this number, if it keeps its cells as text too."""
    texts = labels(column.written) if column.written else []
    return [text for text in texts if _number(text) == number]


def has_rival(text: str, column: ColumnProfile) -> bool:
    """Whether the column has this text, and another for the same number."""
    number = _number(text)
    spellings = [] if number is None else spellings_of(number, column)
    return text in spellings and len(spellings) > 1


def _number(text: str) -> float | None:
    with suppress(ValueError):
        return float(text.replace(",", "."))
    return None
