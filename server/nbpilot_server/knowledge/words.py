"""Text as the words that are compared, alike for pages and queries."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, pairwise

import Stemmer

_STOP_WORDS = """
    a about actually after again all also am an and another any anyone anything are aren as at be
    because been being bit both but by came can cannot come could d did didn do does doesn doing don
    done each either else even ever exactly for from get gets getting give gives go goes going got
    had has have having he her here him his how i if in into is isn it its just kind know let like
    ll m made make makes manage many may me might much must my need no nor not now of off ok okay on
    onto or our out please pretty put quite re really remind s said say says see shall she should so
    some someone something such supposed t take tell tells than that the their them then there these
    they thing things this those though to too up us use used using ve very want was wasn way we
    were what when where whether which while who whose why will with without would you your
"""
STOP_WORDS = frozenset(_STOP_WORDS.split())
_CHINESE_STOP_WORDS = re.compile("什么|怎么样?|如何|意思|请问|这个|[的是吗呢]")

_UNSPACED = r"\u3040-\u30ff\u3400-\u9fff"  # Chinese and Japanese
_LETTERS = rf"[^\W_{_UNSPACED}]+"
_TOKEN = re.compile(rf"(?P<unspaced>[{_UNSPACED}]+)|{_LETTERS}(?:[._-]+{_LETTERS})*")
_DECIMAL = re.compile(r"\d+\.\d+")
_PART_BREAK = re.compile(r"[._-]+|(?<=[a-z])(?=[A-Z])")


def words(text: str) -> list[str]:
    """Stems, less stop words. `Overall.Qual` gives its parts and also their whole."""
    tokens = list(_tokens(text))
    wholes = ["".join(parts) for parts in tokens if len(parts) > 1]
    return _stems([*chain.from_iterable(tokens), *wholes])


def phrase(text: str) -> str:
    """Its stems in order, to look for among the `phrases` of another text."""
    return " ".join(_stems(chain.from_iterable(_tokens(text))))


def phrases(text: str, longest: int = 4) -> set[str]:
    stems = phrase(text).split()
    return {
        " ".join(stems[start : start + length])
        for length in range(1, longest + 1)
        for start in range(len(stems) - length + 1)
    }


def wording(text: str) -> set[str]:
    """Each two words in a row, stop words too: "how far" and "too good" say what is asked."""
    stems = (_stem(part.casefold()) for part in chain.from_iterable(_tokens(text)))
    return {f"{first}+{second}" for first, second in pairwise(stems)}


def spelling(term: str) -> str:
    """The same for each way to write a term: `p-values`, `P value` and `pvalue`."""
    letters = "".join(re.findall(r"[^\W_]+", _unaccented(term).casefold()))
    return _american(letters).removesuffix("s")


def _tokens(text: str) -> Iterator[list[str]]:
    """Each word as its parts."""
    for token in _TOKEN.finditer(_unaccented(text).replace("^", "").replace("%", " percent ")):
        if run := token["unspaced"]:
            # With no spaces to go by, each pair of characters stands for a word.
            for part in filter(None, _CHINESE_STOP_WORDS.split(run)):
                yield from ([part[start : start + 2]] for start in range(max(len(part) - 1, 1)))
        elif _DECIMAL.fullmatch(token[0]):
            yield [token[0]]
        else:
            yield _PART_BREAK.split(token[0])


def _stems(parts: Iterable[str]) -> list[str]:
    return [_stem(part) for part in map(str.casefold, parts) if part not in STOP_WORDS]


def _unaccented(text: str) -> str:
    bare = re.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", bare)


def _american(word: str) -> str:
    word = re.sub(r"(?<=\w{4})is(?=e|ing|ation)", "iz", word)
    return re.sub(r"(?<=\w{3})our", "or", word)


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    # A stemmer has state, so threads must not share one.
    return str(Stemmer.Stemmer("english", 0).stemWord(_american(word)))
