"""From data and a question to a notebook that ran and was checked.

The names in `__all__` are the Python API. Everything else is internal. No module may share a name
with one of them, which it would replace on being imported.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from nbpilot_client.errors import InputError

if TYPE_CHECKING:
    from nbpilot_client.api import (
        Diff,
        Reply,
        Result,
        ask,
        diff,
        load,
        plan,
        predict,
        rerun,
        run,
        run_async,
    )

__all__ = [
    "Diff",
    "InputError",
    "Reply",
    "Result",
    "ask",
    "diff",
    "load",
    "plan",
    "predict",
    "rerun",
    "run",
    "run_async",
]


def __getattr__(name: str) -> Any:
    # Loaded on first use, so that the CLI starts quickly.
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("nbpilot_client.api"), name)


def __dir__() -> list[str]:
    return [*globals(), *__all__]  # for a notebook's completion
