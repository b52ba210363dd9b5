"""A sentence's tokens, and patterns that take them up.

A pattern is a regular expression over tokens. Its atoms are roles, or words in quotes. Filler may
stand before any atom but the first, unless the atom, or its group, starts with a dot:

    not? label (or label)*      'from' number 'to' number      number .amount
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from nbpilot_protocols.profile import ColumnProfile
from nbpilot_server.language.names import Names
from nbpilot_server.language.tokenizer import tokenize
from nbpilot_server.language.tokens import Token
from nbpilot_server.table import Table

_ATOM = re.compile(r"(\.?)(?:'([^']+)'|([a-z_]+)|\[([<>=!]+)\])")
_TIGHT_GROUP = re.compile(r"\.\(([^()]+)\)")
_HARMLESS = ("soft", "and", "but", "comma", "dash", "open", "close", "rows", "all", "either")


class Unread(Exception):
    """These words cannot be given a meaning without a guess."""

    def __init__(
        self,
        tokens: Sequence[Token],
        reason: str = "",
        instead: Sequence[str] = (),
        is_beyond: bool = False,
    ) -> None:
        super().__init__(reason)
        self.tokens, self.reason = sorted(tokens, key=lambda token: token.start), reason
        self.instead = instead
        """Other words for the first of them, which might be read."""
        self.is_beyond = is_beyond
        """Whether they ask for what no analysis does."""


@dataclass
class Sentence:
    text: str
    """All of the problem, which the tokens' places refer to."""
    names: Names
    tokens: list[Token]
    notes: list[str] = field(default_factory=list)
    clock: str = ""
    """The column of dates that the sentence has named."""
    described: list[Token] = field(default_factory=list)
    """Unknown words that stood where a column would, which a flag may yet name."""

    @property
    def table(self) -> Table:
        return self.names.table

    def copy(self) -> "Sentence":
        return replace(self, tokens=[*self.tokens], notes=[*self.notes])

    def column(self, token: Token) -> ColumnProfile:
        return self.table.columns[token.column]

    def all(self, *roles: str) -> list[Token]:
        return [token for token in self.tokens if token.is_a(*roles)]

    def has(self, *roles: str) -> bool:
        return bool(self.all(*roles))

    def take(self, *roles: str) -> list[Token]:
        taken = self.all(*roles)
        self.drop(*taken)
        return taken

    def drop(self, *tokens: Token) -> None:
        self.tokens = [token for token in self.tokens if token not in tokens]

    def swap(self, old: Token, new: Token) -> None:
        self.tokens[self.tokens.index(old)] = new

    def before(self, token: Token) -> Token:
        """The last word before it that is not filler."""
        return _first_word(reversed(self.tokens[: self.place(token)]))

    def after(self, token: Token) -> Token:
        return _first_word(t for t in self.tokens[self.place(token) :] if t is not token)

    def between(self, first: Token, last: Token) -> list[Token]:
        return self.tokens[self.tokens.index(first) + 1 : self.tokens.index(last)]

    def lead(self, token: Token) -> list[Token]:
        """The filler just before it."""
        before = self.before(token)
        start = self.tokens.index(before) + 1 if before in self.tokens else 0
        return self.tokens[start : self.place(token)]

    def find(self, pattern: str) -> "Match | None":
        return next(self.matches(pattern), None)

    def matches(self, pattern: str) -> Iterator["Match"]:
        """From left to right. Each may be rewritten before the next is sought."""
        start, seen, codes = 0, None, ""
        while start < (length := len(self.tokens)):
            if seen != self.tokens:
                seen, codes = [*self.tokens], "".join(each.code for each in self.tokens[start:])
            if size := (found := _compiled(pattern).match(codes)) and found[0].count("\n"):
                yield Match(self, self.tokens[start : start + size])
            if len(self.tokens) >= length:  # what has shrunk may match again
                start, codes = start + 1, codes.partition("\n")[2]

    def cut(self, pattern: str) -> Iterator["Match"]:
        """Takes up each match."""
        for found in self.matches(pattern):
            self.drop(*found.tokens)
            yield found

    def skip(self, pattern: str) -> bool:
        """Takes up each match, and tells whether there was one."""
        return bool(list(self.cut(pattern)))

    def mark(self, jargon: Mapping[str, re.Pattern[str]]) -> None:
        """Gives an analysis's own phrases their roles, the earlier ones first.

        A phrase beats the table's words inside it, but a word of the table alone stays the table's.
        """
        start, end = self.tokens[0].start, self.tokens[-1].end
        for role, pattern in jargon.items():
            for said in pattern.finditer(self.text, start, end):
                inside = [t for t in self.tokens if t.start < said.end() and t.end > said.start()]
                if not inside or inside[0].start < said.start() or inside[-1].end > said.end():
                    continue
                is_the_tables = len(inside) == 1 and inside[0].is_a("column", "label", "choice")
                if not (is_the_tables or any(token.is_a("jargon") for token in inside)):
                    Match(self, inside).become(*role.split(), "jargon")

    def finish(self) -> None:
        """Raises `Unread` for the words that nothing has taken up."""
        if left := [token for token in self.tokens if not token.is_a(*_HARMLESS)]:
            raise Unread(left)

    def place(self, token: Token) -> int:
        """Where it is, or where it was before it was taken."""
        if token in self.tokens:
            return self.tokens.index(token)
        return sum(each.start < token.start for each in self.tokens)


@dataclass
class Match:
    sentence: Sentence
    tokens: list[Token]

    def __getitem__(self, role: str) -> Token:
        return self.all(role)[0]

    def all(self, *roles: str) -> list[Token]:
        return [token for token in self.tokens if token.is_a(*roles)]

    def has(self, *roles: str) -> bool:
        return bool(self.all(*roles))

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(token.column for token in self.all("column")))

    def says(self, *words: str) -> bool:
        return any(token.word in words for token in self.tokens)

    @property
    def before(self) -> Token:
        return self.sentence.before(self.tokens[0])

    @property
    def after(self) -> Token:
        return self.sentence.after(self.tokens[-1])

    def become(self, *roles: str, value: Any = None, column: str = "", keep: str = "") -> Token:
        """Puts one token in the place of these, followed by those of them with the role `keep`."""
        start, end = self.tokens[0].start, max(token.end for token in self.tokens)
        token = Token(frozenset(roles), start, end, self.sentence.text[start:end], column, value)
        self.replace(token, *self.all(keep))
        return token

    def replace(self, *tokens: Token) -> None:
        index = self.sentence.place(self.tokens[0])
        self.sentence.drop(*self.tokens)
        self.sentence.tokens[index:index] = tokens


def sentences(text: str, table: Table) -> list[Sentence]:
    names = Names(table)
    found: list[list[Token]] = [[]]
    for token in tokenize(text, names):
        is_grouping = found[-1] and found[-1][0].is_a("breakdown")
        if token.is_a("stop") and is_grouping and token.text[0].isalpha():
            found[-1].append(token.as_a("comma"))  # "Group them by plan and show the mean age"
        elif token.is_a("stop"):
            found.append([])
        else:
            found[-1].append(token)
    return [Sentence(text, names, tokens) for tokens in found if tokens]


@cache
def _compiled(pattern: str) -> re.Pattern[str]:
    """To match the tokens' codes, each of which is a line."""

    def having(name: str) -> str:
        return rf"(?=.*\t{re.escape(name)}\t).*\n"

    def atom(match: re.Match[str]) -> str:
        filler = "" if match[1] else rf"(?:(?<=\n)(?:{having('soft')})+?)??"
        return f"(?:{filler}{having(match[3] or match[4] or repr(match[2]))})"

    pattern = _TIGHT_GROUP.sub(lambda group: f"(.{group[1].replace('|', '|.')})", pattern)
    return re.compile(re.sub(r"(?<!\\) ", "", _ATOM.sub(atom, pattern)))


def _first_word(tokens: Iterator[Token]) -> Token:
    edge = Token(frozenset(["edge"]), 0, 0, "")
    return next((token for token in tokens if not token.is_a("soft")), edge)
