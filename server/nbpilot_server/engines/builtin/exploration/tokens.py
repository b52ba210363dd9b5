"""Cuts a problem into columns, conditions on them, known words and unknown ones."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from nbpilot_server.engines.builtin.exploration.ask import STATISTICS, Condition
from nbpilot_server.engines.builtin.exploration.vocabulary import COMPARISONS, ROLES
from nbpilot_server.engines.builtin.mentions import mentions, stems
from nbpilot_server.engines.builtin.table import Table, file_name, holds_numbers

_NUMBER = r"[$€£]?(-?\d+(?:,\d{3})*(?:\.\d+)?)(?![\w%/-]|[.,]\d)"
_IS = r"""[`'"]?\s*(?:(?:is|was|are|of)\s+)?"""
_BETWEEN = re.compile(rf"{_IS}(?:between|from) {_NUMBER} (?:and|to) {_NUMBER}", re.IGNORECASE)
_COMPARED = {
    sign: re.compile(rf"{_IS}(?:{words})\s*{_NUMBER}", re.IGNORECASE)
    for sign, words in COMPARISONS.items()
}
_SPELLED_OUT = re.compile(r""" (?:is|==?) (?:"([^"]+)"|'([^']+)'|([A-Z]\w*(?: [A-Z]\w*)*))""")
_YEAR = re.compile(r"(?i)\b(in|during|for|since|after|before) ((?:1[5-9]|2[01])\d\d)(?![\w/-])")
_YEAR_SIGNS = {"since": ">=", "after": ">", "before": "<"}
_PIECE = re.compile(
    r"(?P<stop>[.?!;](?=\s|$)|[\n。？；])|(?P<number>\d{1,9})|[^\W\d_]+"
    r"|(?P<unread>[<>≤≥≠*/+]|!=)"
)


@dataclass(frozen=True)
class Token:
    role: str
    """A role of the vocabulary, or `column`, `condition`, `number`, `stop` or `unknown`."""
    start: int
    end: int
    column: str = ""
    conditions: tuple[Condition, ...] = ()
    number: int = 0


def sentences(text: str, table: Table) -> list[list[Token]]:
    """The tokens of each sentence."""
    columns = _columns(text, table)
    columns += [
        token
        for token in _guessed(_tokens(text, table, columns), text, table)
        if token.role == "column" and token not in columns
    ]
    found: list[list[Token]] = [[]]
    # A second pass, as a column that was only now recognised may start a condition.
    for token in _guessed(_tokens(text, table, columns), text, table):
        if token.role == "stop":
            found.append([])
        else:
            found[-1].append(token)
    return list(filter(None, found))


def _tokens(text: str, table: Table, columns: list[Token]) -> list[Token]:
    # Earlier ones win an overlap.
    candidates = [
        *(found for column in columns for found in _conditions(column, text, table)),
        *_years(text, table),
        *sorted([*columns, *_known_words(text), *_values(text, table)], key=_longest_first),
        *(
            Token(piece.lastgroup or "unknown", *piece.span(), number=int(piece["number"] or 0))
            for piece in _PIECE.finditer(text)
        ),
    ]
    tokens: list[Token] = []
    free = [True] * len(text)
    for token in candidates:
        if token.role == "unknown" and any(free[token.start : token.end]):
            token = _first_free_part(token, free)  # Chinese has no spaces to end a word
        if all(free[token.start : token.end]):
            free[token.start : token.end] = [False] * (token.end - token.start)
            tokens.append(token)
    return sorted(tokens, key=lambda token: token.start)


def _longest_first(token: Token) -> int:
    return token.start - token.end


def _first_free_part(token: Token, free: list[bool]) -> Token:
    start = free.index(True, token.start)
    end = next((at for at in range(start, token.end) if not free[at]), token.end)
    return replace(token, start=start, end=end)


def _known_words(text: str) -> list[Token]:
    return [Token(role, *m.span()) for role, words in ROLES.items() for m in words.finditer(text)]


def _columns(text: str, table: Table) -> list[Token]:
    """In "total sales" the first word is a statistic, even if a column is called so."""
    found = mentions(text, table.columns)
    starts = {mention.start for mention in found}
    tokens = []
    for name, start, end in found:
        word, gap = text[start:end], re.match(r"\s*(?:of )?(?:the )?", text[end:])
        is_statistic = any(ROLES[role].fullmatch(word) for role in STATISTICS)
        is_loose = word.casefold() != name.casefold() and ROLES["filler"].fullmatch(word)
        if not is_loose and not (is_statistic and gap and end + gap.end() in starts):
            tokens.append(Token("column", start, end, name))
    return tokens


def _conditions(token: Token, text: str, table: Table) -> Iterator[Token]:
    """A column with what follows it: "age over 30", "class 1", "grade is A"."""
    column = table.columns[token.column]

    def ending(end: int, *tests: tuple[str, object]) -> Token:
        conditions = tuple(Condition(column.name, sign, (value,)) for sign, value in tests)
        return Token("condition", token.start, end, column.name, conditions)

    if holds_numbers(column):
        if match := _BETWEEN.match(text, token.end):
            yield ending(match.end(), (">=", _number(match[1])), ("<=", _number(match[2])))
        for sign, pattern in _COMPARED.items():
            if match := pattern.match(text, token.end):
                yield ending(match.end(), (sign, _number(match[1])))
    elif column.kind != "datetime":
        for label, _ in sorted(column.counts or [], key=lambda pair: -len(str(pair[0]))):
            spelling = re.escape(str(label))
            spelling = f"(?-i:{spelling})" if _is_known(str(label)) else spelling
            pattern = re.compile(rf"""(?i){_IS}(?:==?\s*)?(?<!\w)[`'"]?{spelling}(?!\w)""")
            if match := pattern.match(text, token.end):
                yield ending(match.end(), ("==", label))
        is_partly_known = column.distinct > len(column.counts or [])
        if is_partly_known and (match := _SPELLED_OUT.match(text, token.end)):
            yield ending(match.end(), ("==", match[1] or match[2] or match[3]))


def _number(digits: str) -> float:
    digits = digits.replace(",", "")
    return float(digits) if "." in digits else int(digits)


def _years(text: str, table: Table) -> Iterator[Token]:
    clocks = [name for name in table.columns if table.is_clock(name) and name.lower()[0] == "y"]
    clocks = clocks or table.named("datetime")
    for match in _YEAR.finditer(text) if len(clocks) == 1 else ():
        sign, is_date = _YEAR_SIGNS.get(match[1].lower(), "=="), table.columns[clocks[0]].kind
        condition = Condition(clocks[0], sign, (int(match[2]),), on_year=is_date == "datetime")
        yield Token("condition", *match.span(), clocks[0], (condition,))


def _values(text: str, table: Table) -> Iterator[Token]:
    """Labels named without their column, as in "for female passengers", if only one has them."""
    owners: dict[str, list[str]] = {}
    for name in table.named("category"):
        for label, _ in table.columns[name].counts or []:
            if isinstance(label, str) and len(label) > 1 and not _is_known(label):
                owners.setdefault(label, []).append(name)
    for label, start, end in mentions(text, owners):
        if len(owners[label]) == 1:
            [name] = owners[label]
            yield Token("condition", start, end, name, (Condition(name, "==", (label,)),))


def _is_known(word: str) -> bool:
    return any(words.fullmatch(word) for words in ROLES.values())


def _guessed(tokens: list[Token], text: str, table: Table) -> Iterator[Token]:
    """Unknown words may be part of one column's name, as "body mass" is of `body_mass_g`."""
    runs: list[Token] = []
    for token in tokens:
        if runs and runs[-1].role == token.role == "unknown" and token.start == runs[-1].end + 1:
            token = replace(token, start=runs.pop().start)
        runs.append(token)
    file_words = {stem for file in table.files for stem in stems(file_name(file))}
    for before, token in pairwise([Token("stop", 0, 0), *runs]):
        if token.role == "entity":
            yield _entity(token, before, text, table)
            continue
        words = stems(text[token.start : token.end]) if token.role == "unknown" else []
        if words and file_words.issuperset(words):
            token = replace(token, role="filler")
        elif words := [word for word in words if word not in file_words]:
            fitting = [name for name in table.columns if _is_part(words, stems(name))]
            token = replace(token, role="column", column=fitting[0]) if len(fitting) == 1 else token
        yield token


def _entity(token: Token, before: Token, text: str, table: Table) -> Token:
    """A word such as "customers" names the rows, unless they are counted or grouped by it."""
    if before.role in ("by", "count", "nunique", "which", "number"):
        key = [*stems(text[token.start : token.end]), "id"]
        for name in table.named("category", "number"):
            if stems(name) == key:
                return replace(token, role="column", column=name)
    return replace(token, role="unknown" if before.role == "by" else "filler")


def _is_part(words: list[str], name: list[str]) -> bool:
    """One letter may come first, as in `Pclass`."""
    parts = {*name, *(part[1:] for part in name if len(part) > 5)}
    return len("".join(words)) > 2 and parts.issuperset(words)
