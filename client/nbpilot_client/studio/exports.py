"""The notebook as a file to take away."""

import ast
import copy
import re
from collections.abc import Iterator
from pathlib import Path

import orjson
from starlette.exceptions import HTTPException

from nbpilot_client.export.ipynb import notebook_of, version_of
from nbpilot_client.export.report import report_of
from nbpilot_client.kernels.outputs import text_of
from nbpilot_client.store.ledger import Ledger
from nbpilot_client.store.outcome import result_of
from nbpilot_client.store.records import Ended
from nbpilot_client.studio.messages import Json

MEDIA_TYPES = {
    "ipynb": "application/x-ipynb+json",
    "html": "text/html",
    "md": "text/markdown",
    "py": "text/x-python",
}


def exported(ledger: Ledger, folder: Path, form: str) -> bytes:
    notebook = notebook_of(ledger)
    match form:
        case "ipynb":
            return _file_of(notebook)
        case "html":
            so_far = copy.copy(ledger)
            so_far.ended = ledger.ended or Ended(status="paused", message="It is still under way.")
            return report_of(so_far, notebook, result_of(so_far, folder)).encode()
        case "md":
            return ("\n\n".join(_as_markdown(notebook)) + "\n").encode()
        case "py":
            return ("\n\n".join(_as_script(notebook)) + "\n").encode()
    raise HTTPException(404, f"there is no such export; only {', '.join(MEDIA_TYPES)}")


def exported_version(ledger: Ledger, number: int) -> bytes:
    if not 1 <= number <= len(ledger.versions):
        raise HTTPException(404, f"there is no version {number}")
    return _file_of(version_of(ledger, ledger.versions[number - 1]))


def _file_of(notebook: Json) -> bytes:
    return orjson.dumps(notebook, option=orjson.OPT_INDENT_2)


def _as_markdown(notebook: Json) -> Iterator[str]:
    """One file, with its plots inside. Output is fenced, since a viewer may render raw HTML."""
    for cell in notebook["cells"]:
        source = "".join(cell["source"])
        yield _fenced(source, "python") if cell["cell_type"] == "code" else source
        for output in cell.get("outputs", []):
            if image := "".join(output.get("data", {}).get("image/png", "")):
                yield f"![Plot](data:image/png;base64,{re.sub(r'[^A-Za-z0-9+/=]', '', image)})"
            elif text := text_of(output).rstrip():
                yield _fenced(text, "text")


def _fenced(text: str, language: str) -> str:
    fence = "`" * max([2, *map(len, re.findall("`+", text))]) + "`"
    return f"{fence}{language}\n{text}\n{fence}"


def _as_script(notebook: Json) -> Iterator[str]:
    """In the percent format, which editors run cell by cell and Python runs whole."""
    sources = [(cell["cell_type"], "".join(cell["source"])) for cell in notebook["cells"]]
    if any(kind == "code" and "display(" in source for kind, source in sources):
        yield "# %%\nfrom IPython.display import display"
    for kind, source in sources:
        if kind == "code":
            yield f"# %%\n{_without_magics(source)}"
        else:
            comments = (f"# {line}".rstrip() for line in source.splitlines())
            yield "\n".join(["# %% [markdown]", *comments])


def _without_magics(source: str) -> str:
    try:
        ast.parse(source)
    except (SyntaxError, ValueError):
        return re.sub(r"(?m)^([ \t]*)([%!])", r"\1pass  # \2", source)
    return source
