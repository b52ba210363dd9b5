"""The one tokenizer. The longest match wins, and of two as long, the table's word."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby
from typing import Any

from nbpilot_protocols.goals import read_goals
from nbpilot_server import roles
from nbpilot_server.language import meanings, vocabulary
from nbpilot_server.language.homonyms import is_plain_word
from nbpilot_server.language.literals import literals
from nbpilot_server.language.names import Fit, Mention, Names
from nbpilot_server.language.tokens import Token
from nbpilot_server.language.words import stem_set, stems
from nbpilot_server.table import holds_numbers

_QUOTED = re.compile(r"""["“`]([^"“”`\n]+)["”`]|(?<!\w)['‘]([^'‘’\n]+)['’](?!\w)""")
_PIECE = re.compile(
    r"(?P<stop>[.?!;]+(?=\s|$)|[\n。？；])|(?P<comma>[,，、:–—])|(?P<open>\()|(?P<close>\))"
    r"|(?P<dash>-)|(?P<unknown>[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+|[^\s\w\"“”`'‘’°.?!;])"
)
_BEFORE_A_MONTH = re.compile(r"(?i)\b(in|of|for|to|and|from|since|during|until) $")
_MOST_CODES = 12


def tokenize(text: str, names: Names) -> list[Token]:
    known, named = dict(_known(text)), dict(_named(text, names))
    free, tokens = [True] * len(text), []
    for start, end in sorted({*known, *named}, key=lambda at: (at[0] - at[1], at not in named, at)):
        if all(free[start:end]):
            free[start:end] = [False] * (end - start)
            tokens.append(named.get((start, end)) or known[start, end])
    rest = "".join(each if is_free else " " for each, is_free in zip(text, free, strict=True))
    tokens += [_token(text, *m.span(), m.lastgroup or "") for m in _PIECE.finditer(rest)]
    tokens.sort(key=lambda token: token.start)
    for index, token in enumerate(tokens):
        other = known.get((token.start, token.end), token)
        if other is not token and is_plain_word(tokens, index, other):
            tokens[index] = other
    return [part for token in tokens for part in _spelt_out(token, names)]


def column_token(token: Token, name: str, names: Names) -> Token:
    """The token as one that names this column."""
    table = names.table
    column, kinds = table.columns[name], {"column"}
    names_people = meanings.PEOPLE.issuperset(stems(name))
    if column.kind == "datetime":
        is_named_in_full = stem_set(token.text) & stem_set("date time timestamp at on")
        kinds |= {"date"} if is_named_in_full else {"date", "event"}
    elif meanings.is_year(column):
        kinds |= {"year"} if stem_set(token.text) & stem_set("year 年") else {"year", "event"}
    elif roles.yes_value(column) is not None:
        kinds |= {"flag"}
    elif column.kind == "identifier":
        kinds |= {"identifier"}
    elif name in names.entities.values() or (names_people and not holds_numbers(column)):
        kinds |= {"entity", "category"}
    elif not holds_numbers(column):
        kinds |= {"category"}
    else:
        is_coded = column.whole and column.distinct <= _MOST_CODES and not meanings.adds_up(column)
        kinds |= {"amount", "coded"} if is_coded else {"amount"}
    return token.as_a(*kinds, column=name, value=None)


def _token(text: str, start: int, end: int, *roles: str, value: Any = None) -> Token:
    return Token(frozenset(roles), start, end, text[start:end], value=value)


def _known(text: str) -> Iterator[tuple[tuple[int, int], Token]]:
    """Later ones replace earlier ones at the same place."""
    found: dict[tuple[int, int], set[str]] = {}
    for role, pattern in (vocabulary.SOFT | vocabulary.ROLES).items():
        for match in pattern.finditer(text):
            kinds = found.setdefault(match.span(), set())
            kinds |= {role, "soft"} if role in vocabulary.SOFT else {role}
    yield from ((at, _token(text, *at, *kinds)) for at, kinds in found.items())
    for pattern, parts in vocabulary.IMPLIED.items():
        for match in pattern.finditer(text):
            yield match.span(), _token(text, *match.span(), "implied", value=parts)
    for start, end, role, value in literals(text):
        if text[start:end].lower() != "may" or _BEFORE_A_MONTH.search(text[:start]):
            yield (start, end), _token(text, start, end, role, value=value)
    for match in _QUOTED.finditer(text):
        at = match.span(match.lastindex or 0)
        yield at, _token(text, *at, "quoted")
    for goal in read_goals(text):
        at = (text.index(goal.text), text.index(goal.text) + len(goal.text))
        yield at, _token(text, *at, "goal", value=goal)


def _named(text: str, names: Names) -> Iterator[tuple[tuple[int, int], Token]]:
    for at, group in groupby(sorted(names.mentions(text), key=lambda m: m[:3]), lambda m: m[:2]):
        mentions = list(group)
        best = [each for each in mentions if each.fit == mentions[0].fit]
        yield at, _meaning(_token(text, *at), best, names)


def _meaning(token: Token, mentions: list[Mention], names: Names) -> Token:
    fit, columns = mentions[0].fit, list(dict.fromkeys(each.column for each in mentions))
    token = replace(token, is_guess=fit in (Fit.PART, Fit.SYNONYM))
    if not columns[0]:
        return token.as_a("rows")
    if mentions[0].label is not None:
        held = {name: [each.label for each in mentions if each.column == name] for name in columns}
        return token.as_a("label", value={name: [*dict.fromkeys(held[name])] for name in held})
    keys = [name for name in columns if name in names.entities.values()]
    if len(keys) > 1 or (keys and fit > Fit.FORM):  # "customers" are better shown by their names
        columns = sorted(keys, key=lambda name: "name" not in stems(name))[:1]
    if len(columns) > 1:
        return token.as_a("choice", value=columns)
    return column_token(token, columns[0], names)


def _spelt_out(token: Token, names: Names) -> list[Token]:
    """ "Oldest" is the highest age, if the table has one."""
    if token.is_a("label") and len(token.text) == 1 and token.text.islower():
        return [token.as_a("letter", value=token.value)]
    if not token.is_a("implied"):
        return [token]
    parts = []
    for part in token.value:
        if part in vocabulary.ROLES:
            parts.append(token.as_a(part))
            continue
        columns = names.columns_called(part) or names.columns_called(part.split()[-1])
        if len(columns) > 1 and len(main := meanings.main_money(names.table)) == 1:
            columns = main if main[0] in columns else columns
        guess = replace(token, is_guess=True)
        if len(columns) != 1:
            return [guess.as_a("choice" if columns else "unknown", value=columns)]
        parts.append(column_token(guess, columns[0], names))
    return parts
