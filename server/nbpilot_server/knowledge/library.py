"""Our pages and the user's, behind one search."""

from collections.abc import Sequence
from functools import cache, lru_cache

from nbpilot_protocols.conversation import Page
from nbpilot_server.knowledge.entries import Entry, shipped
from nbpilot_server.knowledge.index import Index
from nbpilot_server.knowledge.pieces import defined_names, pieces
from nbpilot_server.knowledge.query import Query
from nbpilot_server.knowledge.relevance import answering, guiding, house_rules
from nbpilot_server.knowledge.words import spelling


class Library:
    """Cheap to make: an index is built at the first search, and kept for the same pages."""

    def __init__(self, user_pages: Sequence[Page] = ()) -> None:
        self._user_pages = tuple(user_pages)

    def search(self, query: str, limit: int = 3) -> list[Page]:
        """The best pages, or none if nothing really matches."""
        asked = Query(query)
        hits = _index(self._user_pages).hits(asked)
        return [hit.entry.page for hit in answering(hits, asked)[:limit]]

    def fitting(self, step_text: str, limit: int = 2) -> list[Page]:
        """Pages for a step's prompt: any short house rules, then up to `limit` that clearly fit."""
        rules = house_rules(self._user_pages)
        step = Query(step_text)
        hits = _index(self._user_pages).hits(step)
        always = {piece.id for page in rules for piece in pieces(page)}
        pages = [hit.entry.page for hit in guiding(hits, step) if hit.entry.page.id not in always]
        return rules + pages[:limit]

    def card(self, term: str) -> Page | None:
        return _cards().get(spelling(term))

    def terms(self) -> dict[str, str]:
        """Each spelling that is safe to link wherever it stands, with its card's id."""
        return {term: entry.page.id for entry in shipped() for term in entry.terms}

    def page(self, id: str) -> Page | None:
        pages = [entry.page for entry in _entries(self._user_pages)]
        return next((page for page in [*pages, *self._user_pages] if page.id == id), None)


@cache
def _cards() -> dict[str, Page]:
    cards = (entry for entry in shipped() if entry.page.kind == "card")
    return {spelling(name): entry.page for entry in cards for name in entry.names}


@lru_cache(maxsize=8)
def _entries(user_pages: tuple[Page, ...]) -> tuple[Entry, ...]:
    parts = (piece for page in user_pages for piece in pieces(page))
    return (*shipped(), *(Entry(piece, terms=defined_names(piece.text)) for piece in parts))


@lru_cache(maxsize=8)
def _index(user_pages: tuple[Page, ...]) -> Index:
    # One index for both, since scores from two cannot be compared.
    return Index(_entries(user_pages))
