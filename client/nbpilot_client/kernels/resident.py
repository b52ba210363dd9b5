"""Modules of ours that live in a kernel. They are sent as text, so it needs nothing installed."""

import json
from functools import cache
from importlib.resources import files
from typing import Any

from nbpilot_protocols.feedback import Failure


class Resident:
    """Writes the code that installs or calls the module. None of it leaves a name behind."""

    def __init__(self, name: str) -> None:
        self._file, self._name = f"{name}_source.py", f"_nbpilot_{name}"

    def installation(self) -> str:
        """A kernel that is found again gets this release's code, and the module keeps its state."""
        module = f"__import__('types').ModuleType({self._name!r})"
        home = f"__import__('sys').modules.setdefault({self._name!r}, {module}).__dict__"
        return f"__import__('builtins').exec({source(self._file)!r}, {home})"

    def call(self, *request: Any) -> str:
        # Not `globals()` and `exec`: a notebook may well have reused such a name.
        return f"__import__('sys').modules[{self._name!r}].answer({json.dumps(request)!r})"

    def is_missing(self, error: Failure | None) -> bool:
        """Whether a call failed because the kernel is not the one it was installed in."""
        return error is not None and error.name == "KeyError" and self._name in error.message


OUTPUT = Resident("output")
FILES = Resident("files")
PROBE = Resident("probe")


@cache
def source(file: str) -> str:
    return (files("nbpilot_client.kernels") / file).read_text(encoding="utf-8")
