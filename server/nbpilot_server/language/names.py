"""Finds the columns, the labels and the rows that a text names, however it spells them."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

from nbpilot_protocols.profile import ColumnProfile
from nbpilot_server import roles
from nbpilot_server.language import meanings, vocabulary
from nbpilot_server.language.codebook import Descriptions
from nbpilot_server.language.words import Word, singular, stem, stem_set, stems, words
from nbpilot_server.table import Table, file_name, labels

_LONGEST_NAME = 9  # words
_JOINER = re.compile(r"[\s_.()'’&/:-]{0,3}")
_SYMBOL = re.compile(r"[+<>=#%$*]|-$")  # "A+" is not "A"
_SUFFIX = re.compile(r"(?i)(?<=.)(\.(csv|tsv|txt|xlsx?|ods|jsonl?|parquet|gz|zip))+$")
_ORIGINS = {"sheet": ("tab", "worksheet"), "file": ("workbook", "filename")}
_SAYS_NOTHING = stem_set("data dataset table file train test export sample raw clean final")


class Fit(IntEnum):
    """Of two that cover the same words, the lower wins."""

    EXACT = 0
    SPELLING = 1
    ROWS = 2
    LABEL = 3
    FORM = 4
    NOUN = 5
    PART = 6
    LABEL_FORM = 7
    SYNONYM = 8


class Mention(NamedTuple):
    start: int
    end: int
    fit: Fit
    column: str = ""
    """Empty for a word for the rows."""
    label: Any = None


@lru_cache(maxsize=4096)
def is_vocabulary(text: str) -> bool:
    patterns = [*vocabulary.SOFT.values(), *vocabulary.ROLES.values()]
    return any(pattern.fullmatch(text) for pattern in patterns)


class Names:
    def __init__(self, table: Table) -> None:
        self.table, self._descriptions = table, Descriptions(table)

    def mentions(self, text: str) -> Iterator[Mention]:
        """All of them, overlapping or not."""
        for name in self.table.columns:
            yield from (Mention(*at, Fit.EXACT, name) for at in _occurrences(name, text, 0))
        for name, description in self._descriptions.texts.items():
            if not is_vocabulary(description):
                places = _occurrences(description.rstrip("?.: "), text, re.IGNORECASE)
                yield from (Mention(*at, Fit.PART, name) for at in places)
        for column, label in self._labels.get("", []):
            for at in _occurrences(label, text, re.IGNORECASE):
                yield Mention(*at, Fit.LABEL, column, label)
        for run in _runs(text):
            start, end = run[0].start, run[-1].end
            for fit, column, label in self._meanings([word.text for word in run]):
                yield Mention(start, end, fit, column, label)

    def columns_called(self, name: str) -> list[str]:
        """Those that fit best."""
        found = [
            (fit, column)
            for fit, column, label in self._meanings(name.split())
            if column and label is None
        ]
        best = min((fit for fit, _ in found), default=None)
        return list(dict.fromkeys(column for fit, column in found if fit == best))

    @cached_property
    def row_nouns(self) -> frozenset[str]:
        """What the file's name and the identifiers say that a row is."""
        named = stem_set(file_name(self.table.main).rpartition(".")[0]) - _SAYS_NOTHING
        for name in self.table.named("identifier"):
            named |= stem_set(name) - meanings.KEYS
        return frozenset(noun for noun in named if noun not in self.entities and not noun.isdigit())

    @cached_property
    def entities(self) -> dict[str, str]:
        """By noun, the keys that several rows share, as `customer_id` in a table of orders."""
        found = {}
        for name, column in reversed(self.table.columns.items()):
            *nouns, last = stems(name) or [""]
            # A flight's number names a route, which is flown many times.
            is_key = last in meanings.KEYS and not stem_set("flight train bus") & {*nouns}
            if len(nouns) == 1 and is_key and column.kind != "identifier":
                found[nouns[0]] = name
        return found

    @cached_property
    def _qualified(self) -> dict[tuple[str, ...], str]:
        """ "Customer country" is one column of the look-up `customers`, and not two groups."""
        return {
            (*stems(file_name(lookup).rpartition(".")[0]), *stems(own)): name
            for lookup in self.table.having("lookup")
            for own, name in self.table.joined_names[lookup.path].items()
        }

    def _meanings(self, run: Sequence[str]) -> Iterator[tuple[Fit, str, Any]]:
        spelling, parts = _spelling(run), [stem(word) for word in run]
        yield from ((Fit.SPELLING, name, None) for name in self._spellings.get(spelling, []))
        yield from ((Fit.LABEL, *found) for found in self._labels.get(spelling, []))
        if name := self._qualified.get(tuple(parts)):
            yield Fit.FORM, name, None
        is_money = parts == stems("sales") and any(self._loosely(parts))
        if len(run) == 1 and not is_money and (fit := self._names_rows(parts[0])):
            yield fit, "", None
        is_a_name = len(spelling) > 1 and not any(map(is_vocabulary, run[1:]))  # "US as" is no USA
        for other in meanings.LABEL_SYNONYMS.get(spelling, ()) if is_a_name else ():
            for column, label in self._labels.get(other, []):
                if len(other) > 1 or stem_set(column) & stem_set("sex gender"):
                    yield Fit.LABEL_FORM, column, label
        is_known = [is_vocabulary(word) and not _is_verb(word) for word in run]
        if (
            all(is_known)
            or {parts[0], parts[-1]} & meanings.GRAMMAR
            or len(set(parts)) < len(parts)
        ):
            return
        for name in self._columns_with(parts):
            is_whole = set(self._stems[name]) - meanings.GRAMMAR <= set(parts)
            yield (Fit.FORM if is_whole else Fit.PART), name, None
        if not (is_known[0] or is_known[-1]):
            yield from ((Fit.PART, name, None) for name in self._descriptions.columns_with(parts))
        if len(run) == 1 and not _is_verb(run[0]):
            yield from ((Fit.LABEL_FORM, *found) for found in self._label_forms.get(parts[0], []))
        yield from ((Fit.SYNONYM, name, None) for name in self._loosely(parts))
        for name in self._columns_among(
            meanings.OPPOSITES.get(parts[0], ()) if len(run) == 1 else ()
        ):
            flag = self.table.columns[name]
            if (yes := roles.yes_value(flag)) is not None:
                yield from ((Fit.SYNONYM, name, each) for each in labels(flag) if each != yes)

    def _loosely(self, parts: Sequence[str]) -> Iterator[str]:
        """The columns that the words name if one of them is swapped for a synonym."""
        for index, part in enumerate(parts):
            others = {word for group in meanings.SYNONYMS if part in group for word in group}
            if len(parts) == 1 and not self._columns_among(others | {part}):
                others |= meanings.STAND_INS.get(part, frozenset())
            for other in others:
                swapped = [*parts[:index], other, *parts[index + 1 :]]
                yield from self._columns_with(swapped)

    def _names_rows(self, noun: str) -> Fit | None:
        if noun in self.row_nouns:
            return Fit.ROWS
        kinds = [kind for kind in meanings.KINDS_OF_ROW if noun in kind]
        is_open = not any(kind & self.row_nouns for kind in meanings.KINDS_OF_ROW)
        is_alike = any(is_open or kind & self.row_nouns for kind in kinds)
        is_taken = noun in self.entities or any(
            noun in group and group & self.entities.keys() for group in meanings.SYNONYMS
        )
        return Fit.NOUN if noun in meanings.ROWS or (is_alike and not is_taken) else None

    def _columns_with(self, parts: Sequence[str]) -> Iterator[str]:
        """Part of a name will do if it holds the word that the name is about."""
        said = set(parts) - {"of"}
        for name in self._by_stem.get(parts[0], []):
            whole = self._stems[name]
            telling = [part for part in whole if part not in meanings.WEAK] or whole
            last = [part for part in whole if part not in meanings.UNITS][-1:]
            is_flag = roles.yes_value(self.table.columns[name]) is not None
            is_anothers = meanings.RELATIVES.intersection(whole) - said
            if (
                said <= set(whole)
                and not is_anothers
                and (said & {telling[-1], *last, *telling[:is_flag]} or len(said) > 1)
            ):
                yield name

    def _columns_among(self, parts: Iterable[str]) -> list[str]:
        return [name for part in parts for name in self._by_stem.get(part, [])]

    @cached_property
    def _stems(self) -> dict[str, list[str]]:
        """One letter may come before a word, as in `Pclass`."""
        return {
            name: stems(re.sub(r"(?i)^\w(?=(class|type|size)$)|(?<=\w) *[(\[].*", "", name))
            for name in self.table.columns
        }

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for name, parts in self._stems.items():
            for part in dict.fromkeys(parts):
                found[part].append(name)
        return found

    @cached_property
    def _spellings(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for name, column in self.table.columns.items():
            found[_spelling([word.text for word in words(name)])].append(name)
            for other in _ORIGINS.get(name, ()) if column.is_origin else ():
                found[other] = found[other] or [name]
        return found

    @cached_property
    def _labels(self) -> dict[str, list[tuple[str, str]]]:
        """By spelling. Those with symbols, which only their exact text can name, are under ""."""
        found = defaultdict(list)
        for name, column in self.table.columns.items():
            for label in _sayable(column):
                is_word = isinstance(label, str) and re.search(r"[^\d\s.,]", label)
                if is_word and roles.truth(label) is None:
                    spelling = _spelling([word.text for word in words(label)])
                    found["" if _SYMBOL.search(label) else spelling].append((name, label))
                if column.is_origin and _SUFFIX.search(label):
                    stem_words = words(_SUFFIX.sub("", label))
                    found[_spelling([word.text for word in stem_words])].append((name, label))
        return found

    @cached_property
    def _label_forms(self) -> dict[str, list[tuple[str, str]]]:
        """ "Cancellations" are the rows that are `cancelled`."""
        found = defaultdict(list)
        for column, label in (pair for pairs in self._labels.values() for pair in pairs):
            if re.fullmatch(r"(?i)[a-z]+ed", label):
                found[stem(label)].append((column, label))
        return found


def _sayable(column: ColumnProfile) -> list[Any]:
    """Its labels, or the words among its numbers. Unless it is quoted, "<5" is a comparison."""
    if column.kind in ("category", "identifier", "text"):
        return labels(column)
    return [word for word, _ in column.words if not re.match(r"[<>≤≥=]", word)]


def _is_verb(word: str) -> bool:
    is_auxiliary = re.fullmatch(r"(?i)is|are|was|were|be\w*|am|d[oi]\w*|ha[svd]\w*|g[eo]\w*", word)
    return bool(vocabulary.SOFT["verb"].fullmatch(word)) and not is_auxiliary


def _spelling(run: Sequence[str]) -> str:
    return singular("".join(word for word in run if word.casefold() != "and"))


def _runs(text: str) -> Iterator[list[Word]]:
    """Each stretch of words that could be one name."""
    found = words(text)
    for index, first in enumerate(found):
        run = [first]
        if first.text.casefold() == "and":
            continue
        yield run
        for word in found[index + 1 : index + _LONGEST_NAME]:
            if not _JOINER.fullmatch(text, run[-1].end, word.start):
                break
            run = [*run, word]
            if word.text.casefold() != "and":
                yield run


def _occurrences(name: str, text: str, flags: int) -> Iterator[tuple[int, int]]:
    if name.strip() and name.casefold() in text.casefold():
        pattern = rf"(?<![A-Za-z0-9_]){re.escape(name)}(?![A-Za-z0-9_])"
        yield from (match.span() for match in re.finditer(pattern, text, flags))
