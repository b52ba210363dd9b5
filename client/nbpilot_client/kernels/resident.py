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
        """Does nothing the second time, so that a kernel that is found again keeps its state."""
        module = f"__import__('types').ModuleType({self._name!r})"
        home = f"__import__('sys').modules.setdefault({self._name!r}, {module}).__dict__"
        run = f"__import__('builtins').exec({_source(self._file)!r}, {home})"
        return f"if {self._name!r} not in __import__('sys').modules: {run}"

    def call(self, function: str, *arguments: Any) -> str:
        request = json.dumps([function, *arguments])
        return f"__import__('sys').modules[{self._name!r}].answer({request!r})"

    def is_missing(self, error: Failure | None) -> bool:
        """Whether a call failed because the kernel is not the one it was installed in."""
        return error is not None and error.name == "KeyError" and self._name in error.message


OUTPUT = Resident("output")
FILES = Resident("files")


@cache
def _source(file: str) -> str:
    return (files("nbpilot_client.kernels") / file).read_text(encoding="utf-8")
