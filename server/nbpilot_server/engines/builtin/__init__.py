"""The engine that needs no key: recipes that turn facts about a table into notebook cells."""

from nbpilot_server.engines.builtin.engine import BuiltinEngine

__all__ = ["BuiltinEngine"]
