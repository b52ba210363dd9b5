"""Cuts text into words, and gives their forms."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

import Stemmer

# Han characters and kana count as a word each, since no spaces part them.
_WORD = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]|[^\W\d_\u3040-\u30ff\u3400-\u9fff]+|\d+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_PLURALS = [(r"(?<=\w\w)ies$", "y"), (r"(?<=ss|ch|sh|us)es$|(?<=x)es$|(?<=\w[^sui])s$", "")]
_SPELT_OUT = {
    "amt": "amount",
    "cat": "category",
    "cond": "condition",
    "conversion": "convert",
    "cust": "customer",
    "dept": "department",
    "dest": "destination",
    "ft": "foot",
    "feet": "foot",
    "hr": "hour",
    "hrs": "hour",
    "left": "leave",
    "paid": "pay",
    "qual": "quality",
    "qty": "quantity",
    "resolution": "resolve",
    "response": "respond",
    "shipment": "ship",
    "sold": "sale",
    "spent": "spend",
    "sq": "square",
    "survivor": "survive",
    "temp": "temperature",
    "yr": "year",
}
_ENDINGS = [("miss$", "mit"), (r"(?<=\w{4})ure?$|(?<=\w{4})er$|(?<=\w{4})e$|(?<=\w{5})eri$", "")]


class Word(NamedTuple):
    text: str
    start: int
    end: int


def words(text: str) -> list[Word]:
    """`SalePrice`, `sale_price` and "sale price" each have two."""
    found = []
    for match in _WORD.finditer(text):
        start = match.start()
        for piece in _HUMP.split(match[0]):
            found.append(Word(piece, start, start + len(piece)))
            start += len(piece)
    return found


@lru_cache(maxsize=2**16)
def singular(word: str) -> str:
    """In lower case, with no accents, and in American spelling."""
    word = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", word.casefold()))
    for pattern, ending in _PLURALS:
        word = re.sub(pattern, ending, word)
    return re.sub(r"(?<=\w{3})our", "or", word).removesuffix("e") if len(word) > 4 else word


@lru_cache(maxsize=2**16)
def stem(word: str) -> str:
    """What "readmission" and "readmitted" share."""
    word = re.sub(r"(?<=\w{3})our", "or", word.casefold())
    root: str = Stemmer.Stemmer("english").stemWord(
        _SPELT_OUT.get(word) or _SPELT_OUT.get(word.removesuffix("s"), word)
    )
    for pattern, ending in _ENDINGS:
        root = re.sub(pattern, ending, root)
    return root


def stems(text: str) -> list[str]:
    return [stem(word.text) for word in words(text)]


def stem_set(text: str) -> frozenset[str]:
    return frozenset(stems(text))


def is_plural(text: str) -> bool:
    return bool(re.search(r"(?i)[^sui'’]s$|people$|staff$|men$", text))
