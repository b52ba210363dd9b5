"""Turns the templates in the `cells` folders into cell source.

A template is valid Python with no logic of its own: the step decides. `slot[name]` is replaced by
that value as a literal, so users' text cannot become code. A line `# %% name` starts a part that
is left out unless the step names it, and a bare `# %%` returns to what is always there. Names in
a `from ... import` that the rendered cell does not use are dropped, so imports need no parts.
"""

import ast
import math
import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

_INLINE_WIDTH = 60
_BLOCK_WIDTH = 84
_PART = re.compile(r"(?m)^ *# %%(?: (\w+))?\n")
_SLOT = re.compile(r"slot\[(\w+)\]")


class Source(str):
    """Code of our own, which a slot takes as it is."""


def render(template: str, /, *parts: object, **slots: Any) -> Source:
    """The source of `forecast/cells/fit.py` for "forecast/fit". Falsy `parts` are ignored.

    A template outside the analyses has its package and a colon in front.
    """
    pieces = _pieces(template)
    wanted = {None, *filter(None, parts)}
    if unknown := wanted - {name for name, _ in pieces}:
        raise LookupError(f"the template {template!r} has no part {unknown.pop()!r}")
    rows = "".join(text for name, text in pieces if name in wanted).splitlines()
    filled = [_filled(line, slots) for line in rows]
    source = "\n".join(new for old, new in zip(rows, filled, strict=True) if new.strip() or not old)
    return Source(re.sub(r"\n{4,}", "\n\n\n", _without_unused_imports(source)).strip())


def lines(sources: Iterable[str]) -> Source:
    """Statements of our own, one below the other."""
    return Source("\n".join(sources))


def literal(value: Any) -> str:
    """`value` as Python source on one line, for cells, acceptance and placeholders."""
    match value:
        case Source():
            return str(value)
        case str() if '"' not in value:
            return f'"{repr(value)[1:-1]}"'
        case float() if not math.isfinite(value):
            return f'float("{value}")'
        case int() if abs(value) >= 10_000:
            return f"{value:_}"
        case tuple():
            return f"({', '.join(_items(value))}{',' * (len(value) == 1)})"
        case list():
            return f"[{', '.join(_items(value))}]"
        case dict():
            return f"{{{', '.join(_items(value))}}}"
        case str() | int() | float() | None:
            return repr(value)
    raise TypeError(f"expected plain data for a literal, got a {type(value).__name__}")


def _items(values: list[Any] | tuple[Any, ...] | dict[Any, Any]) -> list[str]:
    if isinstance(values, dict):
        return [f"{literal(key)}: {literal(value)}" for key, value in values.items()]
    return [literal(value) for value in values]


def _wrapped(value: Any) -> str:
    """A long list fills lines and a long dict takes one for each entry."""
    source = literal(value)
    if len(source) <= _INLINE_WIDTH or not isinstance(value, list | dict):
        return source
    lines: list[str] = []
    for item in _items(value):
        if lines and isinstance(value, list) and len(lines[-1] + item) < _BLOCK_WIDTH:
            lines[-1] += f" {item},"
        else:
            lines.append(f"    {item},")
    return "\n".join([source[0], *lines, source[-1]])


def _without_unused_imports(source: str) -> str:
    tree, lines = ast.parse(source), source.split("\n")
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    for node in reversed(tree.body):
        if isinstance(node, ast.ImportFrom):
            node.names = [alias for alias in node.names if (alias.asname or alias.name) in used]
            lines[node.lineno - 1 : node.end_lineno] = [ast.unparse(node)] if node.names else []
    return "\n".join(lines)


def _filled(line: str, slots: dict[str, Any]) -> str:
    indent = " " * (len(line) - len(line.lstrip(" ")))
    return _SLOT.sub(lambda slot: re.sub(r"\n(?=.)", "\n" + indent, _wrapped(slots[slot[1]])), line)


@cache
def _pieces(template: str) -> list[tuple[str | None, str]]:
    package, _, template = template.rpartition(":")
    *folder, name = template.split("/")
    path = files(package or "nbpilot_server.analyses").joinpath(*folder, "cells", f"{name}.py")
    pieces = [None, *_PART.split(path.read_text("utf-8"))]
    return list(zip(pieces[::2], map(str, pieces[1::2]), strict=True))
