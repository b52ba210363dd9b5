"""Markdown templates, and users' text inside them.

A placeholder is `{{expression}}` or `{{expression:format}}`. A backslash escape is never the
start of one, so text that went through `text` or `code` cannot become one. Filled values are
escaped the same way and are not scanned again.
"""

import math
import re
from collections.abc import Callable, Mapping
from typing import Any

_STRING = r"""(?:"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+')"""
_TOKEN = re.compile(rf"""\\.|\{{\{{(?P<body>(?:{_STRING}|[^"'{{}}\n])++)\}}\}}""")
_FORMAT = re.compile(r"(?s)(?P<expression>.+):(?P<format>code|\+?,?(?:\.\d\d?)?[dfeg%]|,)")
_MARKUP = re.compile(r"[\\`*{\[\]<$|~]|&(?=[#\w]+;)|(?<![^\W_])_|_(?![^\W_])|^[#>]|^[-+](?![^\s-])")


def text(value: object) -> str:
    """`value` as markdown that shows exactly that text, on one line."""
    escaped = _MARKUP.sub(r"\\\g<0>", " ".join(str(value).split()))
    return re.sub(r"^(\d+)([.)])(?!\S)", r"\1\\\2", escaped)  # "1." would start a list


def code(value: object) -> str:
    """`value` in a code span, as for a column name; as plain text where a span cannot hold it."""
    name = str(value)
    return text(name) if re.search(r"[`{|\\\r\n]|^\s*$", name) else f"`{name}`"


def expressions(template: str) -> list[str]:
    """The expressions of the template's placeholders, in order."""
    return [_parts(match["body"])[0] for match in _TOKEN.finditer(template) if match["body"]]


def without_placeholders(template: str) -> str:
    return _TOKEN.sub(lambda match: " " if match["body"] else match[0], template)


def map_prose(template: str, change: Callable[[str], str]) -> str:
    """Applies `change` to the text between the placeholders."""
    pieces, start = [], 0
    for match in _TOKEN.finditer(template):
        if match["body"]:
            pieces += [change(template[start : match.start()]), match[0]]
            start = match.end()
    return "".join([*pieces, change(template[start:])])


def fill(template: str, values: Mapping[str, Any], *, plain: bool = False) -> str:
    """Puts in the value of each expression. `plain` gives text rather than markdown.

    Raises ValueError when a value does not suit its format.
    """

    def replace(match: re.Match[str]) -> str:
        if not match["body"]:
            return match[0][1] if plain and not match[0][1].isalnum() else match[0]
        expression, spec = _parts(match["body"])
        value = values[expression]
        items = value if isinstance(value, list) else [value]
        escape = str if plain else code if spec == "code" else text
        return _listing([escape(_formatted(item, spec, expression)) for item in items])

    return _TOKEN.sub(replace, template)


def number(value: float) -> str:
    """Four significant digits, without an exponent for everyday sizes."""
    if isinstance(value, int) or not math.isfinite(value):
        return f"{value:,}"
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:,.4g}"


def _parts(body: str) -> tuple[str, str]:
    match = _FORMAT.fullmatch(body.strip())
    return (match["expression"].strip(), match["format"]) if match else (body.strip(), "")


def _formatted(value: Any, spec: str, expression: str) -> str:
    if value is None:
        return "n/a"
    if spec == "code":
        return str(value)
    if not spec:
        return number(value) if type(value) in (int, float) else str(value)
    try:
        return format(round(value) if spec.endswith("d") else value, spec)
    except (TypeError, ValueError, OverflowError):
        kind = type(value).__name__
        raise ValueError(f"{expression} is a {kind}, which does not suit {spec!r}") from None


def _listing(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]])) if items else "none"
