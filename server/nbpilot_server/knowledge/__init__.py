"""What answers cite and steps follow: our guides and cards, the user's pages, and Wikipedia."""

from nbpilot_server.knowledge.library import Library
from nbpilot_server.knowledge.wikipedia import SearchFailed, search_wikipedia

__all__ = ["Library", "SearchFailed", "search_wikipedia"]
