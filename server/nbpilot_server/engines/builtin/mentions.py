"""Finds the columns that a sentence names, however it spells them."""

import re
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

# Han characters and kana count as a word each, since no spaces part them.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\d_\u3040-\u30ff\u3400-\u9fff]+|\d+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ENDING = re.compile(r"(?<=\w{4})(?:ing|ed|al|ors?)$|(?<=\w{3})(?:ies|es|e|y|(?<!s)s)$")
_GRAMMAR = re.compile(
    "a|an|and|are|as|at|be|by|do|for|from|how|i|if|in|is|it|no|not|of|on|or|per|the|to|vs|was"
    "|what|which|who|will|with",
    re.IGNORECASE,
)


class Mention(NamedTuple):
    column: str
    start: int
    end: int


class _Word(NamedTuple):
    stem: str
    start: int
    end: int


def mentions(text: str, columns: Iterable[str]) -> list[Mention]:
    """In the text's order. Of overlapping ones the longest wins, then the exact spelling."""
    words = _words(text)
    found = [mention for column in columns for mention in _find(column, text, words)]
    found.sort(key=lambda m: (m.start - m.end, text[m.start : m.end] != m.column))
    chosen: list[Mention] = []
    for mention in found:
        if all(mention.end <= other.start or other.end <= mention.start for other in chosen):
            chosen.append(mention)
    return sorted(chosen, key=lambda mention: mention.start)


def resembling(text: str, columns: Iterable[str]) -> list[str]:
    """The columns that share a word with the text, as `SalePrice` does with "house prices"."""
    wanted = {stem for stem in stems(text) if len(stem) > 2 and not _GRAMMAR.fullmatch(stem)}
    return [column for column in columns if wanted.intersection(stems(column))]


def stems(text: str) -> list[str]:
    return [word.stem for word in _words(text)]


def _words(text: str) -> list[_Word]:
    words = []
    for match in _WORD.finditer(text):
        start = match.start()
        for piece in _HUMP.split(match[0]):
            words.append(_Word(_ENDING.sub("", piece.casefold()), start, start + len(piece)))
            start += len(piece)
    return words


@lru_cache(maxsize=8192)  # every request reads the problem again, against every column
def _spellings(column: str) -> tuple[tuple[str, ...], frozenset[str]]:
    parts, joined = stems(column), "".join(_WORD.findall(column)).casefold()
    return tuple(parts), frozenset(["".join(parts), _ENDING.sub("", joined)])


def _find(column: str, text: str, words: list[_Word]) -> list[Mention]:
    if _GRAMMAR.fullmatch(column):  # a column called "a" must be quoted or end the clause
        pattern = rf"(?<!\w){re.escape(column)}(?=[`'\".,;?]|\s*$|\s+(?:from|using|with|by|and)\b)"
        return [Mention(column, *match.span()) for match in re.finditer(pattern, text)]
    found = []
    if column.strip() and column in text:
        pattern = rf"(?<![A-Za-z0-9_]){re.escape(column)}(?![A-Za-z0-9_])"
        found = [Mention(column, *match.span()) for match in re.finditer(pattern, text)]
    wanted, spellings = _spellings(column)
    for index, first in enumerate(words):
        if wanted and first.stem[0] == wanted[0][0]:
            for length in range(1, len(wanted) + 2):
                run = words[index : index + length]
                if "".join(word.stem for word in run) in spellings:
                    found.append(Mention(column, first.start, run[-1].end))
    return found
