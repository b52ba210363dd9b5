"""The engine that needs no key: recipes that turn facts about a table into notebook cells."""

from nbpilot_server.engines.builtin.drafts import DRAFT_TOPICS, draft
from nbpilot_server.engines.builtin.engine import BuiltinEngine

__all__ = ["DRAFT_TOPICS", "BuiltinEngine", "draft"]
