"""The one tokenizer. The longest match wins, and of two as long, the table's word."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import groupby
from typing import Any

from nbpilot_protocols.goals import read_goals
from nbpilot_server import roles
from nbpilot_server.language import meanings, vocabulary
from nbpilot_server.language.literals import literals
from nbpilot_server.language.names import Fit, Mention, Names
from nbpilot_server.language.words import stem_set, stems
from nbpilot_server.table import holds_numbers

_QUOTED = re.compile(r"""["“`]([^"“”`\n]+)["”`]|(?<!\w)['‘]([^'‘’\n]+)['’](?!\w)""")
_PIECE = re.compile(
    r"(?P<stop>[.?!;]+(?=\s|$)|[\n。？；])|(?P<comma>[,，、:–—])|(?P<open>\()|(?P<close>\))"
    r"|(?P<dash>-)|(?P<unknown>[\u3040-\u9fff]|[^\W_\u3040-\u9fff]+|[^\s\w\"“”`'‘’°.?!;])"
)
_MOST_CODES = 12
_AGGREGATES = {"sum", "mean", "median", "min", "max", "count", "std", "share", "rank", "top"}
_LEADS_A_SENTENCE = {"request", "forecast", "predict", "explore", "breakdown", "segments"}


@dataclass(frozen=True, eq=False)
class Token:
    """Its `roles` are those of the vocabulary, of a literal, or of what it names in the table.

    A column is also an `amount`, a `date`, a `year`, a `flag` (yes or no), a `category`, an
    `entity` or an `identifier`. `rows` is a word for the rows, and `label` one of a column's values.
    """

    roles: frozenset[str]
    start: int
    end: int
    text: str
    column: str = ""
    value: Any = None
    """For a label, the values that it may be, by column. For a `choice`, the columns."""
    is_guess: bool = False

    def is_a(self, *roles: str) -> bool:
        return not self.roles.isdisjoint(roles)

    def as_a(self, *roles: str, **changes: Any) -> "Token":
        return replace(self, roles=frozenset(roles), **changes)

    @property
    def word(self) -> str:
        return " ".join(self.text.casefold().split())

    @cached_property
    def code(self) -> str:
        """What patterns see of it."""
        return "\t".join(["", *self.roles, repr(self.word), "\n"])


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
        if other is not token and _is_plain_word(tokens, index, other):
            tokens[index] = other
    return [part for token in tokens for part in _spelt_out(token, names)]


def column_token(token: Token, name: str, names: Names) -> Token:
    """The token as one that names this column."""
    table = names.table
    column, kinds = table.columns[name], {"column"}
    if column.kind == "datetime":
        is_named_in_full = stem_set(token.text) & stem_set("date time timestamp at on")
        kinds |= {"date"} if is_named_in_full else {"date", "event"}
    elif meanings.is_year(column):
        kinds |= {"year"} if stem_set(token.text) & stem_set("year 年") else {"year", "event"}
    elif roles.yes_value(column) is not None:
        kinds |= {"flag"}
    elif column.kind == "identifier":
        kinds |= {"identifier"}
    elif name in names.entities.values() or meanings.PEOPLE.issuperset(stems(name)) > holds_numbers(
        column
    ):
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
            found.setdefault(match.span(), set()).update(
                [role, *["soft"] * (role in vocabulary.SOFT)]
            )
    yield from ((at, _token(text, *at, *kinds)) for at, kinds in found.items())
    for pattern, parts in vocabulary.IMPLIED.items():
        yield from (
            (m.span(), _token(text, *m.span(), "implied", value=parts))
            for m in pattern.finditer(text)
        )
    for start, end, role, value in literals(text):
        if text[start:end].lower() != "may" or re.search(
            r"(?i)\b(in|of|for|to|and|from|since|during|until) $", text[:start]
        ):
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


def _is_plain_word(tokens: list[Token], index: int, known: Token) -> bool:
    """Whether a word that the table has too is here only a word, as in "total sales"."""
    token = tokens[index]
    earlier = [each for each in tokens[:index] if not each.is_a("soft") or each.is_a("request")]
    before = earlier[-1] if earlier else token.as_a("stop")
    after = next(
        (each for each in tokens[index + 1 :] if not each.is_a("soft")), before.as_a("stop")
    )
    is_first = before.is_a("stop") and (index == 0 or tokens[index - 1].word != "the")
    if known.is_a("without") and token.word.startswith("leav"):
        return True
    if known.is_a("quoted"):
        return before.is_a("contains")
    if known.is_a("number", "span", "moment", "goal"):
        return token.is_a("rows", "column", "choice") and (token.is_guess or known.is_a("number"))
    if token.is_a("rows"):
        return not known.is_a("soft") or known.is_a("verb")
    if known.is_a(*_LEADS_A_SENTENCE) and is_first:
        return known.is_a("request") or after.is_a("column", "choice")
    if token.is_a("label"):
        is_beside_its_column = bool({before.column, after.column} & token.value.keys())
        is_marked = token.text in {label for held in token.value.values() for label in held}
        is_marked &= not token.text.islower() and not is_first and token.text != "I"
        is_grammar = len(token.text) <= 3 or not known.is_a(
            "request", "filler", "verb", "new", "weekend"
        )
        follows_the = index > 0 and tokens[index - 1].word == "the" and known.is_a("soft")
        return is_grammar and not (
            is_beside_its_column and len(token.text) < 3 and is_marked or is_marked or follows_the
        )
    if known.is_a(*_AGGREGATES):
        between = {each.word for each in tokens if token.end <= each.start < after.start}
        leads = after.is_a("amount", "rows", "count", "choice", "number", "label", "flag", "entity")
        return leads and between <= {"of", "the", "our"}
    if known.is_a("rate"):
        return before.is_a("flag", "label") and before.end + 1 == token.start
    if known.is_a("verb"):
        return _is_only_a_verb(token, tokens)
    if known.is_a("soft", "and", "or", "by", "no", "times"):
        is_last = index + 1 == len(tokens) or tokens[index + 1].is_a(
            "stop", "comma", "link", "by", "and", "using"
        )
        is_short = len(token.text) <= 3
        return token.is_guess or (is_short and not is_last and not known.is_a("times"))
    return known.is_a("implied") and token.is_guess


def _is_only_a_verb(token: Token, tokens: list[Token]) -> bool:
    """ "Paid" names the salary in "the best paid", and nothing in "the fare paid"."""
    if not token.is_a("amount", "choice") or token.word == token.column.casefold():
        return False
    words = [each for each in tokens if not each.is_a("soft")]
    sign, number, noun = [*words[words.index(token) + 1 :], *[token.as_a("stop")] * 3][:3]
    if sign.is_a(">", "<", ">=", "<=", "between") and number.is_a("number"):
        return noun.is_a("amount", "rows", "choice")
    return any(each is not token and each.is_a("amount", "count", "choice") for each in words)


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
