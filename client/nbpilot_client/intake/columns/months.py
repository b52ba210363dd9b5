"""Puts the words of dates into the English that pandas reads. The names are CLDR's, by Babel."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cache

import pandas as pd

from nbpilot_client.intake.code import literal, wrapped
from nbpilot_client.intake.columns.finding import distinct

LANGUAGES = (
    *("en_GB", "de", "de_AT", "fr", "es", "it", "pt", "nl", "pl", "cs", "sk", "sv", "da", "nb"),
    *("fi", "hu", "ro", "el", "ru", "uk", "bg", "tr", "ca", "hr", "sl"),
)
WORD = r"[^\W\d_]+[.’]?"
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_ORDINALS = ("st", "nd", "rd", "th", "er", "o", "of", "at", "um", "uhr", "a", "las", "den", "kl")
_CLOCK_WORDS = ("am", "pm")
_MAX_SHAPES = 1000


@dataclass(frozen=True)
class Translation:
    words: dict[str, str]
    """A month becomes `Jan` or the like; a weekday or a filler, nothing."""
    language: str
    tidying: str
    is_sure: bool
    """No other language has the same words for other months."""

    @property
    def methods(self) -> str:
        return (
            f"{self.tidying}.str.replace(\n    {literal(WORD)},\n"
            f"    lambda word: {wrapped(self.words, '    ', room=45)}.get(word[0], word[0]),\n"
            '    regex=True,\n).str.strip(" ,")'
        )


def may_name_a_month(value: str) -> bool:
    """Cheap enough to ask of every column of text."""
    numbers = re.findall(r"\d+", value.partition(":")[0])
    has_year = any(len(number) == 4 for number in numbers) or len(numbers) > 1
    return (
        len(value) <= 60 and len(numbers) <= 3 and has_year and bool(re.search(r"[^\W\d]", value))
    )


def translate(written: pd.Series) -> Translation | None:
    """In the language that knows the most of the words."""
    shapes = distinct(written.str.replace(r"\d+", "0", regex=True)).head(_MAX_SHAPES)
    text = " ".join(shapes)
    normal = unicodedata.normalize("NFKC", text)  # Narrow spaces, and accents typed apart.
    words = sorted(set(re.findall(WORD, normal)))
    plain = {word: key for word in words if (key := _plain(word)) not in _CLOCK_WORDS}
    readings = {language: _known(plain, language) for language in LANGUAGES}

    def merit(language: str) -> tuple[int, int]:
        return len(readings[language]), sum(map(bool, readings[language].values()))

    best = max(LANGUAGES, key=merit)
    if not any(readings[best].values()):
        return None
    rivals = [readings[language] for language in LANGUAGES if merit(language) == merit(best)]
    is_sure = all(rival == readings[best] for rival in rivals)
    clipped = {word: _clipped(plain[word], best) for word in plain.keys() - readings[best].keys()}
    found = readings[best] | {word: month for word, month in clipped.items() if month}
    in_order = sorted(found, key=lambda word: ((*_MONTHS, "").index(found[word]), word))
    tidying = '.str.normalize("NFKC")' * (normal != text)
    return Translation({word: found[word] for word in in_order}, best, tidying, is_sure)


def _known(plain: dict[str, str], language: str) -> dict[str, str]:
    vocabulary = _vocabulary(language)
    return {word: vocabulary[key] for word, key in plain.items() if key in vocabulary}


def _clipped(word: str, language: str) -> str | None:
    """The one month that has these letters in this order, as `Mrz` has of `März`."""
    pattern = re.compile(".*".join(map(re.escape, word)))
    months = {m for name, m in _vocabulary(language).items() if m and pattern.match(name)}
    return months.pop() if len(months) == 1 and len(word) >= 3 else None


@cache
def _vocabulary(language: str) -> dict[str, str]:
    from babel import Locale  # Few files need it.

    locale = Locale.parse(language)
    forms = [(c, width) for c in ("format", "stand-alone") for width in ("wide", "abbreviated")]
    fillers = re.findall(r"'([^']+)'", " ".join(f.pattern for f in locale.date_formats.values()))
    fillers += [name for c, width in forms for name in locale.days[c][width].values()]
    months = {
        name: _MONTHS[number - 1]
        for context, width in forms
        for number, name in locale.months[context][width].items()
    }
    known = dict.fromkeys(map(_plain, re.findall(WORD, " ".join([*fillers, *months]))), "")
    known |= dict.fromkeys(_ORDINALS, "")
    names = {_plain(re.findall(WORD, name)[-1]): month for name, month in months.items()}
    for name, month in names.items():  # Spreadsheets cut a name to three or four letters.
        for start in (name[:3], name[:4]):
            if all(other == month for n, other in names.items() if n.startswith(start)):
                known[start] = month
    return known | names


def _plain(word: str) -> str:
    letters = unicodedata.normalize("NFKD", word.rstrip(".’").casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))
