"""Conditions on numbers: "over $1,000", "between 20 and 29", "4+ bedrooms"."""

from typing import NamedTuple

from nbpilot_protocols.profile import ColumnProfile
from nbpilot_protocols.specs import Op
from nbpilot_server import roles
from nbpilot_server.language import meanings
from nbpilot_server.language.conditions import become, flag, one_of
from nbpilot_server.language.sentence import Match, Sentence, Unread
from nbpilot_server.language.tokens import Token
from nbpilot_server.language.words import is_plural, stem, stem_set, stems
from nbpilot_server.table import holds_numbers

AGGREGATES = ("sum", "mean", "median", "std", "min", "max")
_SIGNS: list[Op] = [">=", "<=", "!=", ">", "<", "=="]
_SIGN = "(" + "|".join(f"[{sign}]" for sign in _SIGNS) + ")"


class Test(NamedTuple):
    """A comparison that has yet to find its column."""

    op: Op
    values: list[float]
    unit: str | None


def scaled(test: Test, column: ColumnProfile, token: Token) -> list[float]:
    """The test's numbers in the column's own unit."""
    unit = meanings.unit_of(column)
    if test.unit == "percent" and isinstance(column.max, int | float) and column.max <= 1:
        return [round(value / 100, 12) for value in test.values]
    is_a_rate = stem_set(column.name) & stem_set("rate share discount margin humidity score growth")
    is_free = test.unit in ("money", "degree") or (test.unit == "percent" and is_a_rate)
    if test.unit not in (None, unit) and (unit or not is_free):
        known = f"is in {unit}s" if unit else "does not say its unit"
        raise Unread([token], f"{column.name} {known}: give the number as the column has it.")
    return test.values


def read_tests(sentence: Sentence) -> None:
    def make(found: Match, op: Op, keep: str = "") -> None:
        numbers = [token.value for token in found.all("number")]
        unit = next((number.unit for number in numbers if number.unit), None)
        found.become("test", value=Test(op, [n.value for n in numbers], unit), keep=keep)

    for found in sentence.matches(
        "between number and number | 'from'? number (.'to'|.dash) number"
    ):
        make(found, "between")
    for found in sentence.matches("[==]? number (or_more|or_less|.plus(?!amount number))"):
        make(found, "<=" if found.has("or_less") else ">=")
    for found in sentence.matches("number (.amount|.rows|.category) (or_more|or_less)"):
        noun = found.tokens[1]
        make(
            found, "<=" if found.has("or_less") else ">=", "rows" if noun.is_a("rows") else "column"
        )
    for found in sentence.matches(
        "('negative'|'positive') .amount | amount ('negative'|'positive')"
    ):
        word = next(token for token in found.tokens if token.word in ("negative", "positive"))
        if not sentence.has("predict", "relation"):
            test = Test("<" if word.word == "negative" else ">", [0], None)
            found.replace(found["amount"], word.as_a("test", value=test))
    for found in sentence.matches("('first'|'second'|'third'|nth) dash? .coded"):
        place = (
            ["first", "second", "third"].index(found.tokens[0].word) + 1
            if not found.has("nth")
            else round(found["nth"].value * 100)
        )
        if stems(found["coded"].column)[-1] in stems("class pclass grade tier level floor"):
            one_of(found, found["coded"].column, [place])
    for found in sentence.matches(f"{_SIGN} number"):
        make(found, next(sign for sign in _SIGNS if found.tokens[0].is_a(sign)))


def read(sentence: Sentence) -> None:
    """A test that follows a total or a count is left for a query, as a threshold."""
    numeric = "(amount|year)"
    for found in sentence.matches("test .'in total' .amount"):
        found.replace(found["sum"], found["amount"], found["test"])
    for found in sentence.matches(
        f"test (.amount|('in'|'on'|'of') amount) | {numeric} not? by? test(?! (.amount|.rows))"
    ):
        before = found.before
        is_of_groups = before.is_a(*AGGREGATES, "count") or found.after.word in (
            "in total",
            "on average",
        )
        if found.has("event") or (
            found.tokens[0].is_a("test") and before.is_a("amount", "year", "measure")
        ):
            continue
        if not (
            is_of_groups
            or found.has("derived")
            or before.is_a("minus", "plus", "times", "divided", "per", "by")
        ):
            _compare(found, found["column"].column, keep="not")
    for found in sentence.matches(
        f"{numeric} number ((comma|or|and)+ number)* | number dash? .amount"
    ):
        is_limit = found.tokens[0].is_a("number") and found.before.is_a(
            "top", "bottom", "which", "max", "min", "best", "worst", "latest", "earliest"
        )
        if (
            not (
                is_limit
                or found.says("the")
                or found.after.is_a("max", "min", "best", "worst", "rows")
            )
            or found.tokens[-1].is_a("amount") > is_limit
        ):
            column, numbers = sentence.column(found["column"]), found.all("number")
            test = Test("==", [each.value.value for each in numbers], numbers[0].value.unit)
            one_of(found, column.name, scaled(test, column, numbers[0]), "listed")
    for found in sentence.matches("flag number"):
        if (truth := roles.truth(found["number"].value.value)) is not None:
            flag(found, truth)
    for found in sentence.matches("condition (and|but) test(?! (.amount|.rows))"):
        if found["condition"].is_a("compared_to_number"):
            _compare(Match(sentence, [found["test"]]), found["condition"].column)
    for found in sentence.matches("test(?! (.amount|.category|.distinct|.condition))"):
        is_a_noun = found.after.is_a("rows", "event") and not sentence.lead(found.after)
        is_a_noun |= found.after.is_a("flag") and is_plural(found.after.text)
        is_counted = is_a_noun and not found["test"].value.unit
        if not is_counted and (name := _implied_column(found)):
            _compare(found, name)


def _compare(found: Match, name: str, keep: str = "") -> None:
    test: Test = found["test"].value
    values = scaled(test, found.sentence.table.columns[name], found["test"])
    negated = found.all(keep)
    token = become(
        found, name, test.op, sorted(values) if len(values) > 1 else values[0], "compared_to_number"
    )
    at = found.sentence.tokens.index(token)
    found.sentence.tokens[at:at] = negated


def _implied_column(found: Match) -> str | None:
    """ "Orders over $100", "customers over 60", "longer than 300 km"."""
    sentence, test, before = found.sentence, found["test"], found.before
    before = sentence.before(before) if before.is_a("not", "without") else before
    if not before.is_a("rows", "entity", "condition", "flag", "event", "without", "edge", "comma"):
        return None
    unit, columns = test.value.unit, sentence.table.columns
    amounts = [name for name, column in columns.items() if holds_numbers(column)]
    is_person = stem(before.text) in meanings.PEOPLE or before.is_a("condition", "flag")
    ages = [name for name in amounts if stems(name) == ["age"]]
    if unit in (None, "year") and is_person and ages and max(test.value.values) < 120:
        fitting = ages
    elif unit not in (None, "money"):
        fitting = [name for name in amounts if meanings.unit_of(columns[name]) == unit]
    elif before.is_a("entity") or (not unit and stem(before.text) in meanings.PEOPLE):
        return None
    else:
        named = {t.column for t in sentence.all("amount") if meanings.is_money(sentence.column(t))}
        fitting = meanings.main_money(sentence.table)
        if not unit and named - set(fitting):
            fitting = [*fitting, *named - set(fitting)]
    if len(fitting) != 1:
        options = [f"with {name} {test.text}" for name in fitting or amounts[:6]]
        raise Unread([test], "Say which column that is of.", options)
    sentence.notes.append(f'"{test.text}" was taken to be of {fitting[0]}.')
    return fitting[0]
