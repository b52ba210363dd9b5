"""Lets a route hear what its request has cost so far, so that a cut reply is still counted."""

from collections.abc import Callable
from contextvars import ContextVar

from nbpilot_protocols.result import Usage

listener: ContextVar[Callable[[Usage], None]] = ContextVar("listener", default=lambda _: None)


def report(total: Usage) -> None:
    listener.get()(total)
