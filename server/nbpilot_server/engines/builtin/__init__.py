"""The engine that needs no key: it reads a problem into specs, and walks their analyses' steps."""

from nbpilot_server.engines.builtin.engine import BuiltinEngine

__all__ = ["BuiltinEngine"]
