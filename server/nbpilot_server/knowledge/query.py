"""A question as what to look for."""

import re
from collections import defaultdict
from functools import cache
from importlib.resources import files

from nbpilot_server.knowledge.entries import shipped
from nbpilot_server.knowledge.words import phrases, words

MAX_CHARACTERS = 2000
SYNONYM_WEIGHT = 0.7
PHRASE_WEIGHT = 0.5  # on top of its words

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
        self.foreign_words = self.words - _our_words()

    def parts(self) -> list[Alternatives]:
        return [
            *(
                dict.fromkeys(_synonyms().get(word, ()), SYNONYM_WEIGHT) | {word: 1.0}
                for word in sorted(self.words)
            ),
            *(
                {f"={phrase}": PHRASE_WEIGHT} | ({phrase: PHRASE_WEIGHT} if " " in phrase else {})
                for phrase in sorted(self.phrases)
            ),
        ]


@cache
def _our_words() -> set[str]:
    return {token for entry in shipped() for token in entry.tokens} | _synonyms().keys()


@cache
def _synonyms() -> dict[str, set[str]]:
    found: defaultdict[str, set[str]] = defaultdict(set)
    for line in (files(__package__) / "synonyms.txt").read_text(encoding="utf-8").splitlines():
        group = words(line.partition("#")[0])
        for word in group:
            found[word].update(group)
    return dict(found)
