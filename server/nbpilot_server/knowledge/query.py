"""A question as what to look for."""

import re
from collections import defaultdict
from functools import cache
from importlib.resources import files

from nbpilot_server.knowledge.entries import shipped
from nbpilot_server.knowledge.words import phrases, wording, words

MAX_CHARACTERS = 2000
SYNONYM_WEIGHT = 0.6
NAME_WEIGHT = 0.8  # on top of its words, as are the next two
PAIR_WEIGHT = 0.25
WORDING_WEIGHT = 0.35

# "What does X mean?" is not about averages.
_ASKS_MEANING = re.compile(
    r"(\b(?:does|do|did|that|it|this)\b(?:(?!\bthe mean\b).)*?)\bmeans?\b|\bmeaning\b|\bmeant\b"
    r"|\bin (?:plain|simple) \w+|^\W*explain\b",
    re.IGNORECASE,
)

Alternatives = dict[str, float]
"""Tokens with their weights, of which only the one that scores best counts for a page."""


class Query:
    def __init__(self, text: str) -> None:
        text = _ASKS_MEANING.sub(r"\1", text[:MAX_CHARACTERS])
        self.words = {*words(text)}
        self.phrases = phrases(text)
        self.wording = wording(text)
        self.foreign_words = self.words - _our_words()

    def parts(self) -> list[Alternatives]:
        return [
            *(
                dict.fromkeys(_synonyms().get(word, ()), SYNONYM_WEIGHT) | {word: 1.0}
                for word in sorted(self.words)
            ),
            *(
                {f"={phrase}": NAME_WEIGHT} | ({phrase: PAIR_WEIGHT} if " " in phrase else {})
                for phrase in sorted(self.phrases)
            ),
            *({pair: WORDING_WEIGHT} for pair in sorted(self.wording)),
        ]


@cache
def _our_words() -> set[str]:
    """Leaves out `asked`, whose settings bring in words from every walk of life."""
    texts = (" ".join([*entry.names, *entry.everyday, entry.page.text]) for entry in shipped())
    return {word for text in texts for word in words(text)} | _synonyms().keys()


@cache
def _synonyms() -> dict[str, set[str]]:
    found: defaultdict[str, set[str]] = defaultdict(set)
    for line in (files(__package__) / "synonyms.txt").read_text(encoding="utf-8").splitlines():
        group = words(line.partition("#")[0])
        for word in group:
            found[word].update(group)
    return dict(found)
