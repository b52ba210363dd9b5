"""Holds an analysis to the libraries that the kernel has."""

from collections.abc import Iterable

from nbpilot_protocols import libraries
from nbpilot_protocols.actions import Action, Add
from nbpilot_protocols.request import RunOptions
from nbpilot_server.errors import Unanswerable


def has(options: RunOptions, name: str) -> bool:
    return not libraries.lacking(_versions(options), [name])


def require(options: RunOptions, names: Iterable[str], purpose: str = "this analysis") -> None:
    if shortfall := libraries.shortfall(_versions(options), names, purpose):
        raise Unanswerable(f"The {shortfall}")


def require_imports(options: RunOptions, actions: Iterable[Action]) -> None:
    """For what only some data calls for, and so is not among an analysis's `needs`."""
    sources = (action.content for action in actions if isinstance(action, Add) and action.is_code)
    imported = map(libraries.distribution, libraries.imported_modules(sources))
    require(options, (name for name in imported if name in libraries.FLOORS), "the next step")


def pickler(options: RunOptions) -> str:
    """The part of a template that imports cloudpickle. joblib either needs it or has a copy."""
    is_absent = options.libraries and "cloudpickle" not in options.libraries
    return "copy_in_joblib" if is_absent else "cloudpickle"


def _versions(options: RunOptions) -> dict[str, str]:
    """Not every client says what its kernel has, and earlier ones did not name joblib."""
    if options.libraries:
        return {"joblib": "", **options.libraries}
    return {name: "" for name in libraries.FLOORS if getattr(options, name, True)}
