"""The notebook without its results, for git. Equal runs give equal bytes."""

import copy
from typing import Any

import orjson

from nbpilot_client.export.ipynb import Json, notebook_of, title_of
from nbpilot_client.export.script import script_of
from nbpilot_client.store.cells import Cell, Draft
from nbpilot_client.store.ledger import Ledger
from nbpilot_protocols import markdown

BLANK = "…"
MARK = "Exported without its results"
_NOTE = (
    f"{MARK}: “{BLANK}” stands where a value was filled into the text. "
    "It runs beside the run's `data/` folder."
)


def clean_notebook(ledger: Ledger) -> bytes:
    notebook = {
        "cells": [_bare(cell) for cell in _cells(ledger)],
        "metadata": {
            "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
            "language_info": {"name": "python"},
        },
        "nbformat": 4,
        "nbformat_minor": 4,  # the last without ids, which one new cell would all renumber
    }
    return orjson.dumps(notebook, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE)


def clean_script(ledger: Ledger) -> bytes:
    return script_of({"cells": _cells(ledger)}).encode()


def _cells(ledger: Ledger) -> list[Json]:
    """The notebook's own opening has goals' values and a rerun's changes, so it is left out."""
    blanked = copy.copy(ledger)
    blanked.draft = Draft(ledger.draft.title, map(_blanked, ledger.draft.cells.values()))
    title, question = markdown.text(title_of(ledger)), markdown.text(ledger.question)
    opening = f"# {title}\n\n> {question}\n\n{_NOTE}".splitlines(keepends=True)
    return [{"cell_type": "markdown", "source": opening}, *notebook_of(blanked)["cells"][1:]]


def _blanked(cell: Cell) -> Cell:
    if cell.kind != "markdown" or cell.template is None:
        return cell
    return cell.replace(source=markdown.without_placeholders(cell.template, BLANK))


def _bare(cell: Json) -> Json:
    unrun: dict[str, Any] = {"execution_count": None, "outputs": []}
    kind = cell["cell_type"]
    bare = {"cell_type": kind, "metadata": {}, "source": cell["source"]}
    return bare | unrun if kind == "code" else bare
