"""Small pieces of English for the notebook's prose."""

import re
from collections.abc import Iterable

from nbpilot_protocols import markdown


def listing(items: Iterable[str], limit: int = 8) -> str:
    """`a, b and c`, cut short with `and 12 more`."""
    shown = list(items)
    if len(shown) > limit + 1:
        shown[limit:] = [f"{len(shown) - limit:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def names(columns: Iterable[object], limit: int = 8) -> str:
    """A listing of column names or values, safe in markdown."""
    return listing(map(markdown.code, columns), limit)


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items if item)


def plain(template: str) -> str:
    """Without code spans and bold, for `result.json`. Escapes stay, as filling removes them."""
    marks = re.compile(r"(\\.)|`([^`]*)`|\*\*")
    return markdown.map_prose(template, lambda prose: marks.sub(r"\1\2", prose))


def unmarked(words: str) -> str:
    """Markdown without placeholders as plain text, for a title or a name."""
    return markdown.fill(plain(words), {}, plain=True)


def as_markdown(warning: str) -> str:
    """A reported warning is plain text that may hold code spans."""
    pieces = warning.split("`")
    if len(pieces) % 2 == 0:
        return markdown.text(warning)
    return "".join(
        markdown.code(piece)
        if index % 2
        else " " * piece.startswith(" ") + markdown.text(piece) + " " * piece.endswith(" ")
        for index, piece in enumerate(pieces)
    )
