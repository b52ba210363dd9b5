"""Ranking by BM25."""

import logging
from collections.abc import Sequence
from typing import NamedTuple

from nbpilot_server.knowledge.entries import Entry
from nbpilot_server.knowledge.query import Query


class Hit(NamedTuple):
    entry: Entry
    score: float


class Index:
    def __init__(self, entries: Sequence[Entry]) -> None:
        import bm25s  # Here, as it loads scipy, which a run that never searches need not wait for.

        logging.getLogger("bm25s").setLevel(logging.WARNING)  # It sets its own level to DEBUG.
        self._entries = entries
        self._bm25 = bm25s.BM25(k1=2.0, b=0.5)
        self._bm25.index([entry.tokens for entry in entries], show_progress=False)

    def hits(self, query: Query) -> list[Hit]:
        """Each page that has anything of the query, best first."""
        totals = [0.0] * len(self._entries)
        for alternatives in query.parts():
            scores = [
                (weight * self._bm25.get_scores([token])).tolist()
                for token, weight in alternatives.items()
                if token in self._bm25.vocab_dict
            ]
            if scores:
                totals = [total + max(rest) for total, *rest in zip(totals, *scores, strict=True)]
        hits = map(Hit, self._entries, totals)
        return sorted((hit for hit in hits if hit.score > 0), key=lambda hit: -hit.score)
