"""Writes load code and runs each statement as it goes, so code and table cannot disagree."""

import io
import re
import tokenize
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

_WIDTH = 96
TO_TEXT = '.pipe(lambda cells: cells.astype("str").where(cells.notna()))'
"""With `astype` alone, pandas 2 writes a gap as "nan"."""
_PIECES = re.compile(r"""(?s)"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|.""")


def literal(value: Any) -> str:
    """Source for a value. This is the only way in which a file's text enters code."""
    match value:
        case type():
            return value.__name__
        case str() if '"' in value or "'" in value:
            return repr(value)
        case str() if "\\" in value and value.isprintable() and not value.endswith("\\"):
            return f'r"{value}"'
        case str():
            return f'"{repr(value)[1:-1]}"'
        case list() | dict():
            return "".join(_brackets(value, ", ".join(_items(value))))
        case range() if value.start == 0 and value.step == 1:
            return f"range({value.stop})"
        case _:
            return repr(value)


def _items(value: list[Any] | dict[Any, Any]) -> list[str]:
    if isinstance(value, dict):
        return [f"{literal(key)}: {literal(item)}" for key, item in value.items()]
    return [literal(item) for item in value]


def _brackets(value: list[Any] | dict[Any, Any], inside: str) -> tuple[str, str, str]:
    return ("{", inside, "}") if isinstance(value, dict) else ("[", inside, "]")


def wrapped(value: Any, indent: str = "", room: int = _WIDTH - 24) -> str:
    """Like `literal`, but a long list or dict fills several lines."""
    flat = literal(value)
    if len(flat) <= room or not isinstance(value, list | dict):
        return flat
    lines = [""]
    for item in _items(value):
        if lines[-1] and len(indent + lines[-1] + item) > _WIDTH - 6:
            lines.append("")
        lines[-1] += f" {item},"
    inside = "".join(f"\n{indent}   {line}" for line in lines)
    return "".join(_brackets(value, f"{inside}\n{indent}"))


def call(function: str, subject: str, options: dict[str, Any], room: int = _WIDTH) -> str:
    arguments = [subject, *(f"{key}={wrapped(value, '    ')}" for key, value in options.items())]
    flat = f"{function}({', '.join(arguments)})"
    if len(flat) <= room and "\n" not in flat:
        return flat
    return f"{function}(\n" + "".join(f"    {argument},\n" for argument in arguments) + ")"


@dataclass(frozen=True)
class Conversion:
    """Turns a column of text into what it holds: method calls, then perhaps a parser."""

    methods: str = ""
    parser: str | None = None
    options: dict[str, Any] = field(default_factory=dict)
    then: str = ""
    """Method calls on what the parser gives."""
    fallbacks: tuple["Conversion", ...] = ()
    """For the cells that are still missing. They start from what `methods` gave."""

    def after(self, methods: str) -> "Conversion":
        return replace(self, methods=methods + self.methods)

    def source(self, subject: str) -> str:
        others = [other.after(self.methods).source(subject) for other in self.fallbacks]
        is_long = len(subject + self.methods) > _WIDTH - 16
        subject += _one_a_line(self.methods) if is_long else self.methods
        if self.parser is None:
            first = f"(\n    {subject}\n)" if "\n" in subject else subject
        else:
            room = _WIDTH - 16 - len(self.then.partition("\n")[0])
            first = call(self.parser, subject, self.options, room)
        return first + self.then + "".join(f".fillna(\n    {_indented(o)}\n)" for o in others)

    def apply(self, column: pd.Series) -> pd.Series:
        converted: pd.Series = eval(self.source("column"), {"pd": pd, "column": column})
        return converted


@dataclass(frozen=True)
class Reader:
    """A call of one of pandas' `read_*` functions."""

    function: str
    options: dict[str, Any]

    def source(self, path: str) -> str:
        return call(f"pd.{self.function}", literal(path), self.options, room=_WIDTH - 5)

    def run(self, path: str, **changes: Any) -> Any:
        return getattr(pd, self.function)(path, **self.options | changes)


class Script:
    """Load code that has run. It starts from `loaded`, which `first` gave."""

    def __init__(self, first: str, loaded: Any) -> None:
        self._statements = [f"df = {first}"]
        self._names = {"pd": pd, "df": loaded}

    @classmethod
    def having_run(cls, statements: str, **names: Any) -> "Script":
        """`statements` gave `names`, of which one is `df`."""
        script = cls("", None)
        script._statements, script._names = [statements], {"pd": pd, **names}
        return script

    @property
    def table(self) -> pd.DataFrame:
        table: pd.DataFrame = self._names["df"]
        return table

    @property
    def source(self) -> str:
        return "\n".join(self._statements)

    @property
    def cleaning(self) -> list[str]:
        return self._statements[1:]

    def run(self, statement: str) -> None:
        exec(statement, self._names)
        self._statements.append(statement)

    def convert(self, conversions: dict[str, Conversion]) -> None:
        """Columns that need the same treatment share a loop."""
        if shared := {n: c.methods for n, c in conversions.items() if c.methods and c.fallbacks}:
            self.convert({name: Conversion(methods) for name, methods in shared.items()})
            conversions = conversions | {n: replace(conversions[n], methods="") for n in shared}
        groups: dict[str, list[str]] = {}
        for name, conversion in conversions.items():
            groups.setdefault(conversion.source("df[column]"), []).append(name)
        for source, names in groups.items():
            if len(names) == 1:
                subject = f"df[{literal(names[0])}]"
                self.run(f"{subject} = {conversions[names[0]].source(subject)}")
            else:
                self.run(f"for column in {wrapped(names)}:\n    df[column] = {_indented(source)}")


def _one_a_line(methods: str) -> str:
    """Breaks only between calls: not inside one, and so never inside a literal."""
    lines, depth = [""], 0
    for piece in _PIECES.findall(methods):
        if piece == "." and not depth and lines[-1].endswith(")"):
            lines.append("")
        lines[-1] += piece
        depth += (piece == "(") - (piece == ")")
    return "\n    ".join(map(_indented, lines))


def _indented(source: str) -> str:
    return source.replace("\n", "\n    ")


def with_variable(source: str, variable: str) -> str:
    """Renames `df` and `df_chunks`, but not inside strings."""
    lines = source.split("\n")
    for token in reversed(list(tokenize.generate_tokens(io.StringIO(source).readline))):
        if token.type == tokenize.NAME and token.string in ("df", "df_chunks"):
            row, start = token.start
            lines[row - 1] = lines[row - 1][:start] + variable + lines[row - 1][start + 2 :]
    return "\n".join(lines)
