"""What the readers of several analyses share: lists of columns, and the rows that are meant."""

import re
from typing import Any

from nbpilot_protocols.specs import Condition
from nbpilot_server.language import filters
from nbpilot_server.language.conditions import flag
from nbpilot_server.language.sentence import Match, Sentence, Unread
from nbpilot_server.language.tokens import Token
from nbpilot_server.language.words import is_plural

_ARTICLE = ".('the'|'their'|'its'|'a'|'an'|'also'|'by'|'on'|'being'|'having')*"
COLUMNS = f"column ((comma|and|or|plus)+ {_ARTICLE} .column)*"
"""A preposition ends the list: "age and income, for smokers"."""

GROUPING = "(by|per|each)"
_KIND_OF_PERSON = re.compile(r"(?i)(?:er|or)s$")


def columns(sentence: Sentence, pattern: str) -> list[str]:
    """Takes up each match, and gives the columns in them."""
    return list(dict.fromkeys(name for found in sentence.cut(pattern) for name in found.columns))


def column(sentence: Sentence, pattern: str) -> str | None:
    """As `columns`, where there is room for one."""
    tokens = [token for found in sentence.cut(pattern) for token in found.all("column")]
    return only(tokens)


def only(tokens: list[Token]) -> str | None:
    if len({token.column for token in tokens}) > 1:
        raise Unread(tokens, "Only one of these can have that part.")
    return tokens[0].column if tokens else None


def given(**fields: object) -> dict[str, Any]:
    """Those that the words set."""
    return {name: value for name, value in fields.items() if value or type(value) in (int, float)}


def excluded(sentence: Sentence) -> list[str]:
    return columns(sentence, f"(all? without|all but) {COLUMNS}")


def read_nouns(sentence: Sentence) -> None:
    """ "The number of calls" is a column, "patients" are rows, and "among smokers" picks rows."""
    for found in sentence.matches("count .amount"):
        found.replace(found["amount"])
    for token in sentence.all("identifier"):
        if not sentence.before(token).is_a("by", "per", "each", "clustered"):
            sentence.swap(token, token.as_a("rows"))
    for token in sentence.all("flag"):
        if _picks_rows(sentence, token):
            flag(Match(sentence, [token]), True)


def where(sentence: Sentence) -> list[Condition]:
    """Ends a reading. A column that no pattern gave a part is unread, and never a filter."""
    for found in sentence.matches("entity"):
        if is_plural(found["entity"].text) and not found.before.is_a("by", "per", "each", "which"):
            found.become("rows")
    sentence.drop(*(token for token in sentence.all("explore") if token.word.startswith("in ")))
    if stray := sentence.all("flag", "event"):
        raise Unread(stray, "It is not plain what part that has.")
    filters.read_flags(sentence)
    conditions = filters.conditions(sentence.take("condition"))
    sentence.finish()
    return conditions


def _picks_rows(sentence: Sentence, token: Token) -> bool:
    if sentence.after(token).is_a("rows", "entity") and not sentence.lead(sentence.after(token)):
        return True
    first = token
    while sentence.before(first).is_a("not", "dash"):
        first = sentence.before(first)
    lead, before = {each.word for each in sentence.lead(first)}, sentence.before(first)
    if lead & {"who", "that"} and before.is_a("rows", "entity"):
        return True
    if lead & {"among", "amongst"} or (before.is_a("without") and is_plural(token.text)):
        return True
    return bool(lead & {"for", "in", "within", "only"} and _KIND_OF_PERSON.search(token.text))
