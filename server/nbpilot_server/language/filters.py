"""Rewrites the words that select rows into `condition` tokens, for every analysis."""

from itertools import pairwise

from nbpilot_protocols.specs import Condition, Op
from nbpilot_server import roles
from nbpilot_server.language import codes, comparisons, tidying, times, values
from nbpilot_server.language.conditions import become, flag
from nbpilot_server.language.sentence import Match, Sentence, Unread
from nbpilot_server.language.tokens import Token
from nbpilot_server.table import holds_numbers, labels

_OPPOSITES: dict[Op, Op] = {
    "==": "!=",
    "in": "not_in",
    "<": ">=",
    ">": "<=",
    "missing": "not_missing",
}
_OPPOSITES |= {opposite: op for op, opposite in _OPPOSITES.items()}


def read(sentence: Sentence) -> None:
    tidying.read(sentence)
    codes.read(sentence)
    times.read(sentence)
    comparisons.read_tests(sentence)
    values.read(sentence)
    for found in sentence.matches("flag [==]? (yes_no|test)"):
        said = found.tokens[-1]
        truth = roles.truth(said.value.values[0] if said.is_a("test") else said.text)
        if truth is not None and (said.is_a("yes_no") or said.value.op == "=="):
            flag(found, truth)
    comparisons.read(sentence)
    for found in sentence.matches("column not? blank | not? blank column(?!.missing)"):
        become(found, found["column"].column, "not_missing" if found.has("not") else "missing")
    for found in sentence.matches(
        "'with' (and|or|versus) 'without' flag "
        "| flag (versus|and|'with') (rows|entity)? not(?! (column|dash|condition))"
    ):
        found.replace(found["flag"].as_a("by", text="by"), found["flag"])
    for found in sentence.matches("('for'|'among') condition* rows ('with'|'without') flag"):
        kept = found.all("condition", "rows")
        token = flag(found, not found.says("without"))
        sentence.tokens[sentence.tokens.index(token) : sentence.tokens.index(token)] = kept
    _negations(sentence)
    _alternatives(sentence)


def read_flags(sentence: Sentence) -> None:
    """Once an analysis has taken the columns that it needs, any other says that it holds."""
    for found in sentence.matches("(not|no|without) dash? event"):
        become(found, found["event"].column, "missing", None, "negated")
    for found in sentence.matches("(no|'without') (amount|category|date)"):
        _presence(found, False)
    for found in sentence.matches("flag | event"):
        if found.has("flag"):
            flag(found, True)
        elif sentence.column(found["event"]).missing and sentence.clock != found["event"].column:
            become(found, found["event"].column, "not_missing")
        else:
            found.become("rows")
    _negations(sentence)
    _alternatives(sentence)


def read_presence(sentence: Sentence) -> None:
    """ "Orders with a discount"."""
    for found in sentence.matches("('with'|'have'|'has'|'had'|'got') ('a'|'an'|'any') .amount"):
        if found.after.is_a("edge", "by", "per", "each", "condition", "comma", "and"):
            _presence(found, True)


def conditions(tokens: list[Token]) -> list[Condition]:
    """Raises `Unread` if two of them could never hold together."""
    for first, second in pairwise(sorted(tokens, key=lambda token: token.column)):
        alike = (first.column, first.value.part) == (second.column, second.value.part)
        ops = {first.value.op, second.value.op}
        is_redundant = len(ops & {"==", "in"}) == len(
            ops & {"!=", "not_in"}
        ) == 1 and not first.is_a("time")
        if (
            alike
            and (ops <= {"==", "in", "between"} or is_redundant)
            and first.value != second.value
        ):
            raise Unread(
                [first, second], "A row has one value, and conditions test each row alone."
            )
    found = [token.value for token in tokens]
    return [each for index, each in enumerate(found) if each not in found[:index]]


def _presence(found: Match, is_there: bool) -> None:
    column = found.sentence.column(found["column"])
    has_zeros = holds_numbers(column) and column.min == 0
    if has_zeros and (is_there or not column.missing):
        become(found, column.name, ">" if is_there else "==", 0)
    elif column.missing and not has_zeros:
        become(found, column.name, "not_missing" if is_there else "missing")


def _negations(sentence: Sentence) -> None:
    for found in sentence.matches("all (rows|category)? but condition"):
        sentence.swap(found["but"], found["but"].as_a("without"))
    for found in sentence.matches("(all|each) category without condition"):
        if found.has("all") and found["category"].column == found["condition"].column:
            sentence.drop(found["category"])
    for found in sentence.matches("condition rows? ('aside'|'excluded')"):
        found.replace(found.tokens[0].as_a("without", text="without"), found["condition"])
    for found in sentence.matches("(not|without|[!=]|no) dash? (all|rows|entity)* condition"):
        # "Excluding online orders in the North" may leave out less than each alone would.
        later = sentence.after(found.after) if found.after.is_a("rows") else found.after
        is_left_out = found.has("without") and not found.says("without")
        if is_left_out and later.is_a("condition", "flag") and not later.is_a("time"):
            raise Unread(found.tokens, "Say which rows to keep, rather than which to leave out.")
        opposite = _opposite(sentence, found["condition"])
        roles = [
            "negated",
            *["left_out"] * found.has("without"),
            *found["condition"].roles & {"flagged"},
        ]
        found.become("condition", *roles, value=opposite, column=opposite.column, keep="rows")
    for found in sentence.matches("negated rows? (comma|and|or)+ condition"):
        other = found.tokens[-1]
        if other.is_a("negated", "time") or not found.has("and", "or"):
            continue
        if any(each.is_a("link", "verb") for each in sentence.lead(other)) or not found[
            "negated"
        ].is_a("left_out"):
            if found.has("or") or found["negated"].is_a("left_out"):
                raise Unread([other], "It is not plain whether those are kept or left out.")
            continue
        sentence.swap(other, other.as_a(*found["negated"].roles, value=_opposite(sentence, other)))
        sentence.drop(*found.all("or"))


def _opposite(sentence: Sentence, token: Token) -> Condition:
    condition: Condition = token.value
    if token.is_a("flagged"):  # a row that does not say is not a no
        [other] = [each for each in labels(sentence.column(token)) if each != condition.value]
        return condition.replace(value=other)
    if condition.op == "between" and token.is_a("of_year") and isinstance(condition.values[0], str):
        first, last = (int(str(day)[:4]) for day in condition.values)
        return condition.replace(op="not_in", part="year", value=[*range(first, last + 1)])
    if condition.op not in _OPPOSITES:
        raise Unread([token], "Say which rows to keep, rather than which to leave out.")
    return condition.replace(op=_OPPOSITES[condition.op])


def _alternatives(sentence: Sentence) -> None:
    for found in sentence.matches("condition rows? (or|and|versus) condition"):
        first, second = (token.value for token in found.all("condition"))
        is_alike = (first.column, first.part) == (second.column, second.part)
        if is_alike and {first.op, second.op} <= {"==", "in"} and first.value != second.value:
            is_compared = sentence.has("versus", "differ") or found.has("flagged")
            merged = first.replace(op="in", value=[*dict.fromkeys([*first.values, *second.values])])
            found.become(
                "condition", *["compared"] * is_compared, value=merged, column=first.column
            )
        elif found.has("or"):
            raise Unread(
                found.tokens, "All conditions must hold: “or” can only list one column's values."
            )
