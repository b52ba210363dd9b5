"""From data and a question to a notebook that ran and was checked.

The names in `__all__` are the Python API. Everything else is internal.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from nbpilot_client.errors import InputError

if TYPE_CHECKING:
    from nbpilot_client.api import plan, run, run_async
    from nbpilot_protocols.result import Result

__all__ = ["InputError", "Result", "plan", "run", "run_async"]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the CLI starts quickly.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("nbpilot_client.api"), name)
