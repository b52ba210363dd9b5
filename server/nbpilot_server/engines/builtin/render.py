"""Turns the templates in `cells/` into cell source.

A template is valid Python. `slot[name]` is replaced by that value as a literal, so users' text
cannot become code, and a comment such as `# % if name` is a Jinja statement. Names in a
`from ... import` that the rendered cell does not use are dropped, so imports need no conditions.
"""

import ast
import math
import re
from importlib.resources import files
from typing import Any

from jinja2 import Environment, FunctionLoader, StrictUndefined

_INLINE_WIDTH = 60
_BLOCK_WIDTH = 84
_BREAK = "\0"  # a line break inside a literal; `repr` never writes this character


class Source(str):
    """Code of our own, which a slot takes as it is."""


def render(template: str, /, **slots: Any) -> str:
    """The source of `cells/<template>.py`."""
    rendered = _TEMPLATES.get_template(f"{template}.py").render(slots)
    lines = [
        line.replace(_BREAK, "\n" + " " * (len(line) - len(line.lstrip(" "))))
        for line in rendered.split("\n")
    ]
    return re.sub(r"\n{4,}", "\n\n\n", _without_unused_imports("\n".join(lines))).strip()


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
    if isinstance(value, StrictUndefined):
        return str(value)  # raises, naming the slot
    source = literal(value)
    if len(source) <= _INLINE_WIDTH or not isinstance(value, list | dict):
        return source
    lines: list[str] = []
    for item in _items(value):
        if lines and isinstance(value, list) and len(lines[-1] + item) < _BLOCK_WIDTH:
            lines[-1] += f" {item},"
        else:
            lines.append(f"    {item},")
    return _BREAK.join([source[0], *lines, source[-1]])


def _without_unused_imports(source: str) -> str:
    tree, lines = ast.parse(source), source.split("\n")
    used = {node.id for node in ast.walk(tree) if isinstance(node, ast.Name)}
    for node in reversed(tree.body):
        if isinstance(node, ast.ImportFrom):
            node.names = [alias for alias in node.names if (alias.asname or alias.name) in used]
            lines[node.lineno - 1 : node.end_lineno] = [ast.unparse(node)] if node.names else []
    return "\n".join(lines)


def _read(name: str) -> str:
    """Jinja's own line statements would swallow the blank lines after them."""
    source = (files("nbpilot_server.engines.builtin") / "cells" / name).read_text("utf-8")
    return re.sub(r"(?m)^ *# % (.+)$", r"<% \1 %>", source)


_TEMPLATES = Environment(
    loader=FunctionLoader(_read),
    variable_start_string="slot[",
    variable_end_string="]",
    block_start_string="<%",
    block_end_string="%>",
    comment_start_string="<#",
    comment_end_string="#>",
    trim_blocks=True,
    undefined=StrictUndefined,
    finalize=_wrapped,
)
