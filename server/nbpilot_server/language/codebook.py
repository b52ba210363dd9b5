"""What a statistics file's codebook adds to the words: names for its columns, and their numbers."""

import re
from collections.abc import Iterator, Sequence
from itertools import takewhile

from nbpilot_server import roles
from nbpilot_server.language import meanings
from nbpilot_server.language.tokens import Token
from nbpilot_server.language.words import stem_set, stems
from nbpilot_server.table import Table

_ASIDE = re.compile(r"\s*[(\[].*?[)\]]|,.*")
_ENDS_THE_SUBJECT = stem_set("of with in on at for from to by per about during since")
_LONGEST_NAME = 6  # words; more make a question or a statement, which has no one subject
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=", "between")


class Descriptions:
    """ "Income" names "Household income (EUR)", but "children" not "Hours spent with children"."""

    def __init__(self, table: Table) -> None:
        self.texts = {n: c.description for n, c in table.columns.items() if c.description}
        self._by_subject: dict[str, list[tuple[str, set[str]]]] = {}
        for name, text in self.texts.items():
            parts = stems(_ASIDE.sub("", text))
            if subject := "?" not in text and len(parts) <= _LONGEST_NAME and _subject(parts):
                self._by_subject.setdefault(subject, []).append((name, set(parts)))

    def columns_with(self, parts: Sequence[str]) -> Iterator[str]:
        for part in parts:
            for name, whole in self._by_subject.get(part, []):
                is_anothers = meanings.RELATIVES.intersection(whole) - set(parts)
                if set(parts) <= whole and not is_anothers:
                    yield name


def _subject(parts: list[str]) -> str:
    """The last telling word before a preposition. "Number of children" is about children."""
    while parts:
        phrase = list(takewhile(lambda part: part not in _ENDS_THE_SUBJECT, parts))
        if telling := [part for part in phrase if part not in meanings.WEAK | {"number"}]:
            return telling[-1]
        parts = parts[len(phrase) + 1 :]
    return ""


def used_as_numbers(tokens: Sequence[Token], table: Table) -> list[str]:
    """The labelled columns that are averaged, or compared with a number."""
    said, found = [token for token in tokens if not token.is_a("soft")], []
    for at, token in enumerate(said):
        if not (token.is_a("column") and (column := table.columns[token.column]).codes):
            continue
        is_averaged = at and said[at - 1].is_a("mean", "median", "std")
        rest = [each for each in said[at + 1 : at + 3] if not each.is_a(*_COMPARISONS)]
        is_compared = rest and rest[0].is_a("number")
        if is_compared or (is_averaged and roles.yes_value(column) is None):
            found.append(column.name)
    return list(dict.fromkeys(found))
