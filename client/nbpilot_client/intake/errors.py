"""The one error that intake raises, and the wording shared by its messages."""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

_MAX_WARNINGS = 100


class IntakeError(ValueError):
    """A file cannot be read as a table. The message names the file and the cause."""


class Refusal(Exception):
    """The cause alone: `blaming` adds the file."""


@contextmanager
def blaming(file: Path) -> Iterator[None]:
    """Turns whatever a reader raises into an `IntakeError`, and mutes its warnings."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            yield
    except (IntakeError, KeyboardInterrupt, SystemExit):
        raise
    except Refusal as refusal:
        raise IntakeError(f"Cannot read {file}: {refusal}.") from None
    except MemoryError:
        raise IntakeError(f"Cannot read {file}: it does not fit in memory.") from None
    except BaseException as error:  # A panic in a Rust reader is not an `Exception`.
        detail = cut(" ".join(str(error).split()), 200) or type(error).__name__
        raise IntakeError(f"Cannot read {file}: it is corrupt or malformed ({detail}).") from error


def abridged(warnings: list[str]) -> list[str]:
    if (surplus := len(warnings) - _MAX_WARNINGS) <= 1:
        return warnings
    return [*warnings[:_MAX_WARNINGS], f"There are {surplus:,} more warnings about columns."]


def cut(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def listed(items: Sequence[object], limit: int = 5) -> str:
    shown = ", ".join(repr(cut(i, 60) if isinstance(i, str) else i) for i in items[:limit])
    return shown if len(items) <= limit else f"{shown} and {len(items) - limit:,} more"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + ("" if count == 1 else "s")
