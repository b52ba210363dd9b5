"""Opens a run's model where it is safe to, and where it is understood."""

import platform
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from nbpilot_client.errors import InputError
from nbpilot_client.export.folder import REQUIREMENTS
from nbpilot_client.kernels.interpreters import python_of
from nbpilot_client.predict.apart import model_process
from nbpilot_client.predict.rows import load
from nbpilot_client.store.ledger import Ledger

_PICKLED = ("scikit-learn", "lightgbm", "pandas")
"""Those whose objects a model holds. None promises to read another release's."""


@contextmanager
def opened(ledger: Ledger, folder: Path, model_file: Path) -> Iterator[tuple[Any, list[str]]]:
    """The model, and warnings about it."""
    setup, made_with = ledger.setup, ledger.ended.environment if ledger.ended else {}
    python = python_of(setup.kernel) if setup.kernel and not setup.is_remote else None
    if not (python or setup.sandbox):
        here = {"Python": platform.python_version(), **{name: version(name) for name in _PICKLED}}
        warnings = _mismatches(model_file, made_with, here)
        yield load(model_file), warnings
        return
    confined_to = folder if setup.sandbox else None
    with model_process(python or sys.executable, model_file, confined_to) as process:
        warnings = _mismatches(model_file, made_with, process.versions())
        yield process.load(), warnings


def _mismatches(model_file: Path, made_with: dict[str, str], here: dict[str, str]) -> list[str]:
    differing = {
        name: f"{name} {made_with[name]} (here {here[name]})"
        for name in ("Python", *_PICKLED)
        if name in made_with and name in here
        if made_with[name].split(".")[:2] != here[name].split(".")[:2]
    }
    if "Python" in differing:  # the pickle holds its bytecode, which would crash another
        raise InputError(
            f"{model_file} was saved by {differing['Python']}, and loads in no other. Install "
            f"nbpilot in that Python, with the versions in the run's {REQUIREMENTS}, and predict "
            "from there; or make the model again here, with `nbpilot rerun` and --kernel"
        )
    if not differing:
        return []
    return [
        f"The model was saved with {', '.join(differing.values())}, so its predictions may be "
        f"off. The run's {REQUIREMENTS} has the versions that it needs."
    ]
