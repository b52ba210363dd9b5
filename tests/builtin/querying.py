"""Queries, run in this process."""

from builtin import stepping


class Bench(stepping.Bench):
    def resolve(self, **spec):
        return super().resolve(**{"kind": "query", **spec})

    def ask(self, **spec):
        """The outcome gains `saved`, the answer as text, and `rows()`, with numbers as numbers."""
        outcome = self.analyse(**spec)
        saved = outcome.table("answer", dtype=str, keep_default_na=False, skip_blank_lines=False)
        outcome.saved = saved
        outcome.rows = lambda: [tuple(map(_parsed, row)) for row in saved.to_numpy().tolist()]
        return outcome


def _parsed(text):
    try:
        return float(text)
    except ValueError:
        return text or None
