"""Compares names of columns, sheets and files: with a problem's words, and with each other."""

import re
from collections.abc import Iterable

from nbpilot_client.intake.cells import tidy_name

_MONTHS = "jan|ene|feb|fév|m[aä]r|a[pvb]r|ma[yi]|ju[nli]|aug|aoû|ago|sep|o[ck]t|nov|d[eéi][cz]"
_UNSPACED = "\u3040-\u30ff\u4e00-\u9fff"
_OF_EACH = re.compile(r"(?i)\b(who|which|whether|predict\w*|risk|likel\w+|model|score|rank)\b")
_AHEAD = re.compile(
    r"(?i)\b(as[ _](of|at)|will|going to|likely to|(risk|chance) of|within \w+ \w+"
    r"|(next|following|coming) (\w+ )?(day|week|month|quarter|year)s?"
    r"|(day|week|month)s? (after|from|following)|\d+-day)\b"
)


def speaks_of_histories(problem: str) -> bool:
    """Whether it may ask what each will do, for which the tables of their past are needed too."""
    return bool(_OF_EACH.search(problem) and _AHEAD.search(problem))


def mentions(problem: str, names: Iterable[str]) -> int:
    """How many of `names` it has, whatever their case, spacing, number or unit."""
    words = f" {_plain(problem)} "
    plain = {_plain(re.sub(r"\(.*\)$", "", name)) for name in names} if problem else set()
    return sum(f" {name} " in words for name in plain - {""})


def stem_of(name: str) -> str:
    """Equal for the names of a run, such as 'Sales Jan' and 'Sales Feb', or H1 and H2."""
    return re.sub(rf"(?<![^\W\d_])({_MONTHS})[^\W\d_]*|[\d\W_]", "", name.lower())


def _plain(text: str) -> str:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", tidy_name(text)).casefold()
    words = re.findall(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+", spaced)
    return " ".join(re.sub(r"(?<=\w\w)(ies|y|s)$", "", word) for word in words)
