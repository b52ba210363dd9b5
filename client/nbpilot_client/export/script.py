"""The notebook as a script in the percent format, which editors run by cells and Python whole."""

import ast
import re
from collections.abc import Iterator
from typing import Any


def script_of(notebook: dict[str, Any]) -> str:
    return "\n\n".join(_parts(notebook["cells"])) + "\n"


def _parts(cells: list[dict[str, Any]]) -> Iterator[str]:
    if any(c["cell_type"] == "code" and "display(" in "".join(c["source"]) for c in cells):
        yield "# %%\nfrom IPython.display import display"
    for cell in cells:
        source = "".join(cell["source"])
        if cell["cell_type"] == "code":
            has_value = any(out["output_type"] == "execute_result" for out in cell["outputs"])
            plain = _without_magics(source)
            yield f"# %%\n{_printing_its_value(plain) if has_value else plain}"
        else:
            comments = (f"# {line}".rstrip() for line in source.splitlines())
            yield "\n".join(["# %% [markdown]", *comments])


def _without_magics(source: str) -> str:
    if _statements(source) is None:
        return re.sub(r"(?m)^([ \t]*)([%!])", r"\1pass  # \2", source)
    return source


def _printing_its_value(source: str) -> str:
    """A notebook shows a cell's last expression, and a script would not."""
    match _statements(source):
        case [*_, ast.Expr() as last] if text := ast.get_source_segment(source, last):
            lines = source.split("\n")
            before, rest = lines[: last.lineno - 1], "\n".join(lines[last.lineno - 1 :])
            if rest.startswith(text):
                return "\n".join([*before, f"print({text}){rest[len(text) :]}"])
    return source


def _statements(source: str) -> list[ast.stmt] | None:
    try:
        return ast.parse(source).body
    except (SyntaxError, ValueError):
        return None
