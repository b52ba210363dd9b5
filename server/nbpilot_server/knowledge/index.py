"""Ranking by BM25, and the evidence on which a caller judges whether a page matches at all."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

from nbpilot_server.knowledge.entries import Entry


class Hit(NamedTuple):
    entry: Entry
    score: float
    shared: frozenset[str]  # the words of the query that the page has


class Index:
    def __init__(self, entries: Sequence[Entry]) -> None:
        import bm25s  # Here, as it loads scipy, which a run that never searches need not wait for.

        logging.getLogger("bm25s").setLevel(logging.WARNING)  # It sets its own level to DEBUG.
        self.entries = entries
        self._vocabularies = [frozenset(entry.words) for entry in entries]
        self._bm25 = bm25s.BM25()
        self._bm25.index([entry.words for entry in entries], show_progress=False)

    def hits(self, query: frozenset[str]) -> list[Hit]:
        """Each page that shares a word with the query, best first."""
        if not query:
            return []
        scores = self._bm25.get_scores(sorted(query)).tolist()
        hits = [
            Hit(entry, score, query & vocabulary)
            for entry, score, vocabulary in zip(
                self.entries, scores, self._vocabularies, strict=True
            )
            if score > 0
        ]
        return sorted(hits, key=lambda hit: -hit.score)
