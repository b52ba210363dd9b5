"""Reading run folders."""

import json
from pathlib import Path

import nbformat
from nbclient import NotebookClient


def notebook_in(folder):
    notebook = nbformat.read(Path(folder) / "notebook.ipynb", as_version=4)
    nbformat.validate(notebook)
    return notebook


def sources(folder, kind="code"):
    return [cell.source for cell in notebook_in(folder).cells if cell.cell_type == kind]


def prose_of(folder):
    return "\n".join(sources(folder, "markdown"))


def shown(notebook):
    """The text that each code cell shows."""
    return [
        "".join(
            out.get("text") or out.get("data", {}).get("text/plain", "") for out in cell.outputs
        )
        for cell in notebook.cells
        if cell.cell_type == "code"
    ]


def runs_again(folder):
    """Whether plain nbclient, in a fresh kernel, shows what the notebook shows."""
    notebook = notebook_in(folder)
    before = shown(notebook)
    NotebookClient(notebook, resources={"metadata": {"path": str(folder)}}).execute()
    return shown(notebook) == before


def journal_of(folder, record=None):
    *lines, _ = (Path(folder) / "journal.jsonl").read_bytes().split(b"\n")
    return [line for line in map(json.loads, lines) if record in (None, line["record"])]


def result_in(folder):
    return json.loads((Path(folder) / "result.json").read_text(encoding="utf-8"))
