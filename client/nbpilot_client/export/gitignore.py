"""Keeps a run's data out of git. Nearly every file of a run can hold rows."""

from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

FILE = ".gitignore"
EXPORT = "analysis.ipynb"

_HEADER = "# Written by nbpilot, to keep the data out of git. It is never written over.\n"
_FOR_GIT = (FILE, "requirements.txt", EXPORT, "analysis.py")
_OF_A_RUN = (
    *("data", "results", "versions", "transitions", "journal.jsonl", "state.json", "result.json"),
    *("notebook.ipynb", "notebook.edited-*.ipynb", "report.html", ".ipynb_checkpoints"),
    *("model*.pkl", "segments*.pkl", "predictions*.csv", ".lock", ".name", ".verify-*", ".*.tmp"),
)


def keep_data_out(folder: Path, code: str = "") -> None:
    """`code` is that of the cells so far, which names the further files that they wrote."""
    with suppress(FileExistsError), (folder / FILE).open("x", encoding="utf-8") as file:
        names = (path.name for path in folder.iterdir())
        others = [n for n in names if not any(fnmatch(n, p) for p in (*_FOR_GIT, *_OF_A_RUN))]
        if all(f'"{name}' in code or f"'{name}" in code for name in others):
            lines = ["*", *(f"!/{name}" for name in _FOR_GIT)]
        else:  # The folder is the user's too, and their files must not vanish from git.
            lines = [f"/{pattern}" for pattern in _OF_A_RUN]
        file.write(_HEADER + "".join(f"{line}\n" for line in lines))


def notice(folder: Path) -> str | None:
    path = folder / FILE
    if path.is_file() and _HEADER.strip() in path.read_text("utf-8", "replace"):
        return None
    return (
        f"The folder has a {FILE} of its own, which is left as it is. See that it covers the data: "
        "data/, results/, journal.jsonl, the notebook, the report and any model hold rows."
    )
