"""Markdown templates, and users' text inside them.

A placeholder is `{{expression}}` or `{{expression:format}}`. A backslash escape is never the
start of one, so text that went through `text` or `code` cannot become one. Filled values are
escaped the same way and are not scanned again.

A format is Python's, a date's (`%B %Y`), `~3` for three significant digits, or `code`. A number's
may end in a unit, as in `~3 in kg`. A number with no format is rounded and grouped for reading,
unless the template is `exact`.
"""

import math
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any

import regex as re  # possessive quantifiers, which `re` lacks before Python 3.11

from nbpilot_protocols.units import with_unit

_STRING = r"""(?:"(?:\\.|[^"\\\n])*+"|'(?:\\.|[^'\\\n])*+')"""
_TOKEN = re.compile(rf"""\\.|\{{\{{(?P<body>(?:{_STRING}|[^"'{{}}\n])++)\}}\}}""")
_FORMAT = re.compile(
    rf"""(?s)(?P<expression>(?:{_STRING}|[^"'])+?):(?P<format>code|%-?[A-Za-z].*"""
    r"|(?=.)(?:\+?~[1-9]|[<>^]?[+-]?\d{0,2}[,_]?(?:\.\d\d?)?[deEfFgGs%]?)"
    r"(?: in [^][():]{1,12})?)"
)
_ROUNDING = re.compile(r"(?:^(?:np\.)?round\(.+,|\.round\()\s*(?:\w+=)?(\d\d?)\s*\)$")
_MARKUP = re.compile(r"[\\`*{\[\]<$|~]|&(?=[#\w]+;)|(?<![^\W_])_|_(?![^\W_])|^[#>]|^[-+](?![^\s-])")
MAX_TABLE_ROWS = 50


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


def without_placeholders(template: str, blank: str = " ") -> str:
    return _TOKEN.sub(lambda match: blank if match["body"] else match[0], template)


def map_prose(template: str, change: Callable[[str], str]) -> str:
    """Applies `change` to the text between the placeholders."""
    pieces, start = [], 0
    for match in _TOKEN.finditer(template):
        if match["body"]:
            pieces += [change(template[start : match.start()]), match[0]]
            start = match.end()
    return "".join([*pieces, change(template[start:])])


def fill(
    template: str, values: Mapping[str, Any], *, plain: bool = False, exact: bool = False
) -> str:
    """Puts in the value of each expression. `plain` gives text rather than markdown.

    Raises ValueError when a value does not suit its format.
    """

    def replace(match: re.Match[str]) -> str:
        if not match["body"]:
            return match[0][1] if plain and not match[0][1].isalnum() else match[0]
        expression, spec = _parts(match["body"])
        value = values[expression]
        escape: Callable[[str], str] = str if plain else code if spec == "code" else text
        if isinstance(value, dict) and value.get("type") == "DataFrame":
            return _table(value, spec, escape, match)
        items = value if isinstance(value, list) else [value]
        return _listing([escape(_formatted(item, spec, expression, exact)) for item in items])

    return _TOKEN.sub(replace, template)


def number(value: float) -> str:
    """Four significant digits, without an exponent for everyday sizes."""
    if isinstance(value, int) or not math.isfinite(value):
        return f"{value:,}"
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value or 0:,.4g}"


def significant(value: float, digits: int) -> str:
    """Rounded before the point as well: 14,237 to three digits is 14,200."""
    if value == 0 or not 1e-6 <= abs(value) < 1e15:
        return f"{value or 0:.{digits}g}"
    rounded = float(f"{value:.{digits}g}")
    decimals = max(digits - 1 - math.floor(math.log10(abs(rounded))), 0)
    return f"{rounded:,.{0 if value == int(value) else decimals}f}"


def _parts(body: str) -> tuple[str, str]:
    match = _FORMAT.fullmatch(body.strip())
    return (match["expression"].strip(), match["format"]) if match else (body.strip(), "")


def _formatted(value: Any, spec: str, expression: str, exact: bool) -> str:
    if value is None:
        return "n/a"
    if spec == "code":
        return str(value)
    if not spec and exact:
        return _as_it_is(value, expression)
    if not spec:
        return number(value) if type(value) in (int, float) else str(value)
    try:
        if spec[0] == "%" and spec[1:2] not in ("", " "):
            return format(_moment(value), spec)
        digits, _, unit = spec.partition(" in ")
        return with_unit(_in_digits(value, digits), unit)
    except (TypeError, ValueError, OverflowError):
        kind = type(value).__name__
        raise ValueError(f"{expression} is a {kind}, which does not suit {spec!r}") from None


def _in_digits(value: Any, spec: str) -> str:
    if "~" in spec:
        return "+" * (spec[0] == "+" and value > 0) + significant(value, int(spec[-1]))
    if isinstance(value, str):
        return format(value, spec)
    shown = format(round(value) if spec.endswith("d") else value, spec) if spec else number(value)
    return re.sub(r"^-(?=[0.]+%?$)", "", shown)  # what rounds to nothing has no sign


def _as_it_is(value: Any, expression: str) -> str:
    """Never grouped, since it may be a year or an identifier. Only endless digits are cut."""
    if isinstance(value, str):
        return re.sub(r"^(\d{4}-\d\d-\d\d)[ T]00:00:00$", r"\1", value)
    if not isinstance(value, float):
        return str(value)
    if rounding := _ROUNDING.search(expression):
        return str(round(value, int(rounding[1])))
    if value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    if math.isclose(short := float(f"{value:.10g}"), value, rel_tol=4e-15):
        return str(short)
    return f"{value:.2f}" if 100 <= abs(value) < 1e16 else f"{value:.4g}"


def _moment(value: Any) -> datetime:
    """The kernel gives a date as ISO text, and a period as `2024-03` or as two dates."""
    if not isinstance(value, str):
        raise TypeError
    start = value.partition("/")[0]
    return datetime.fromisoformat(start + {4: "-01-01", 7: "-01"}.get(len(start), ""))


def _table(
    table: Mapping[str, Any], spec: str, escape: Callable[[str], str], place: re.Match[str]
) -> str:
    """The format is for its fractions. It needs an empty line on each side that has text."""

    def line(cells: list[str]) -> str:
        return f"| {' | '.join(map(escape, cells))} |"

    def shown(value: Any) -> str:
        return _formatted(value, spec if isinstance(value, float) else "", "a cell", exact=True)

    rows = table["data"][:MAX_TABLE_ROWS]
    is_number = [
        all(type(row[at]) in (int, float, type(None)) for row in rows)
        for at in range(len(table["columns"]))
    ]
    lines = [line(table["columns"]), "|" + "".join("--:|" if n else ":--|" for n in is_number)]
    lines += [line([*map(shown, row)]) for row in rows]
    if more := table["shape"][0] - len(rows):
        lines.append(f"\nand {more:,} more rows")
    before, after = place.string[: place.start()], place.string[place.end() :]
    above = "\n" * (2 - before[-2:].count("\n")) if before else ""
    below = "\n" * (2 - after[:2].count("\n")) if after else ""
    return above + "\n".join(lines) + below


def _listing(items: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]])) if items else "none"
