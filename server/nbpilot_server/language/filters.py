"""Rewrites the words that select rows into `condition` tokens, for every analysis."""

from itertools import pairwise
from typing import Any, NamedTuple

from nbpilot_protocols.profile import ColumnProfile
from nbpilot_protocols.specs import Condition, Op
from nbpilot_server import roles
from nbpilot_server.language import meanings, times
from nbpilot_server.language.sentence import Match, Sentence, Unread
from nbpilot_server.language.tokens import Token, column_token
from nbpilot_server.language.words import stem, stem_set, stems
from nbpilot_server.table import holds_numbers, labels

AGGREGATES = ("sum", "mean", "median", "std", "min", "max")

_SIGNS: list[Op] = [">=", "<=", "!=", ">", "<", "=="]
_SIGN = "(" + "|".join(f"[{sign}]" for sign in _SIGNS) + ")"
_OPPOSITES: dict[Op, Op] = {
    "==": "!=",
    "in": "not_in",
    "<": ">=",
    ">": "<=",
    "missing": "not_missing",
}
_OPPOSITES |= {opposite: op for op, opposite in _OPPOSITES.items()}
_ENDS = {"from": "origin source from departure start", "to": "destination to arrival end"}
_SIZES = stem_set("high low medium large small long short big top")


class Test(NamedTuple):
    """A comparison that has yet to find its column."""

    op: Op
    values: list[float]
    unit: str | None


def read(sentence: Sentence) -> None:
    _tidy(sentence)
    _durations(sentence)
    times.read(sentence)
    _tests(sentence)
    _texts(sentence)
    _labels(sentence)
    _comparisons(sentence)
    for found in sentence.matches("column not? blank | not? blank column(?!.missing)"):
        if not (found.has("flag") and found.tokens[0].is_a("not")) and not found.has("rows"):
            _become(found, found["column"].column, "not_missing" if found.has("not") else "missing")
    for found in sentence.matches("flag [==]? (yes_no|test)"):
        said = found.tokens[-1]
        truth = roles.truth(said.value.values[0] if said.is_a("test") else said.text)
        if truth is not None and (said.is_a("yes_no") or said.value.op == "=="):
            _flag(found, truth)
    for found in sentence.matches("('for'|'among') condition* rows ('with'|'without') flag"):
        kept = found.all("condition", "rows")
        token = _flag(found, not found.says("without"))
        sentence.tokens[sentence.tokens.index(token) : sentence.tokens.index(token)] = kept
    _negations(sentence)
    _alternatives(sentence)


def read_flags(sentence: Sentence) -> None:
    """Once an analysis has taken the columns that it needs, any other says that it holds."""
    for found in sentence.matches("(not|no|without) dash? (flag|event)"):
        _flag(found, False) if found.has("flag") else _become(
            found, found["event"].column, "missing"
        )
    for found in sentence.matches("(no|'without') (amount|category|date)"):
        _presence(found, False)
    for found in sentence.matches("flag | event"):
        if found.has("flag"):
            _flag(found, True)
        elif sentence.column(found["event"]).missing and sentence.clock != found["event"].column:
            _become(found, found["event"].column, "not_missing")
        else:
            found.become("rows")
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


def scaled(test: Test, column: ColumnProfile, token: Token) -> list[float]:
    """The test's numbers in the column's own unit."""
    unit = meanings.unit_of(column)
    if test.unit == "percent" and isinstance(column.max, int | float) and column.max <= 1:
        return [round(value / 100, 12) for value in test.values]
    if test.unit not in (None, unit) and (unit or test.unit not in ("money", "percent", "degree")):
        known = f"is in {unit}s" if unit else "does not say its unit"
        raise Unread([token], f"{column.name} {known}: give the number as the column has it.")
    return test.values


def _become(found: Match, column: str, op: Op, value: Any = None, *also: str) -> Token:
    condition = Condition(column=column, op=op, value=value)
    return found.become("condition", *also, value=condition, column=column)


def _one_of(found: Match, column: str, values: list[Any], *also: str) -> Token:
    values = list(dict.fromkeys(values))
    if len(values) == 1:
        return _become(found, column, "==", values[0], *also)
    return _become(found, column, "in", values, *also)


def _flag(found: Match, holds: bool) -> Token:
    column = found.sentence.column(found["flag"])
    [label] = [each for each in labels(column) if roles.truth(each) == holds]
    return _become(found, column.name, "==", label, "flagged")


def _presence(found: Match, is_there: bool) -> None:
    column = found.sentence.column(found["column"])
    has_zeros = holds_numbers(column) and column.min == 0
    if has_zeros and (is_there or not column.missing):
        _become(found, column.name, ">" if is_there else "==", 0)
    elif column.missing and not has_zeros:
        _become(found, column.name, "not_missing" if is_there else "missing")


def _tidy(sentence: Sentence) -> None:
    for found in sentence.matches("number dash? (.period|.unknown|.min|.amount|.choice)"):
        unit = found.tokens[-1]
        units = {meanings.UNITS.get(part) for part in stems(unit.text)}
        is_window = found.before.is_a("latest", "top", "bottom", "which") or found.before.word in (
            "past",
            "previous",
        )
        if len(units) == 1 and None not in units and not is_window:
            number = found["number"]
            found.become("number", value=number.value._replace(unit=units.pop()))
    for found in sentence.matches("number .'old'"):
        found.become("number", value=found["number"].value._replace(unit="year"))
    for found in sentence.matches("choice"):
        _choose(found)
    for found in sentence.matches("column .column | column (.'size'|.'amount'|.'status'|.'type')"):
        first, second = found.tokens
        if first.column == second.column or second.is_a("unknown"):
            found.replace(first)
    for found in sentence.matches("(rows|entity) (.'s' )?.column"):  # "customer age"
        if found.tokens[-1].is_a("amount", "flag") and not found.before.is_a(
            "count", "by", "per", "each", "which", "share", "number"
        ):
            if found.tokens[0].word[-1] != "s" and not found.tokens[-1].is_a("flag"):
                found.replace(found.tokens[-1])


def _choose(found: Match) -> None:
    """Another word of the sentence may tell which column was meant: "scored 45 on the final"."""
    sentence, token = found.sentence, found["choice"]
    named = [each for each in sentence.all("column") if each.column in token.value]
    dates = set(token.value) <= set(sentence.table.named("datetime"))
    if len(named) == 1 and named[0].is_guess and named[0].start > token.start:
        found.replace(column_token(token, named[0].column, sentence.names))
        sentence.drop(named[0])
    elif dates and token.word in ("date", "dates", "time"):
        found.replace(column_token(token, times.clock(sentence, token), sentence.names))
    elif (
        token.word in ("price", "prices")
        and set(main := meanings.main_money(sentence.table)) < set(token.value)
        and len(main) == 1
    ):
        found.replace(column_token(token, main[0], sentence.names))


def _durations(sentence: Sentence) -> None:
    """ "Days from order date to ship date" is an amount, and neither date is a filter's."""
    start = "(date|rows)"
    pattern = f"(('days'|gap) (gap|'days')? (between|'from') {start} (and|'to'|until) date | date minus date)"
    for found in sentence.matches(pattern):
        dates = [token.column for token in found.all("date")]
        if len(dates) == 1:
            nouns = stem_set(found["rows"].text)
            dates[:0] = [
                name for name in sentence.table.named("datetime") if nouns & stem_set(name)
            ]
        if len(set(dates)) == len(dates) == 2:
            earlier, later = reversed(dates) if found.has("minus") else dates
            found.become("amount", "derived", column=later, value={"op": "-", "column": earlier})


def _tests(sentence: Sentence) -> None:
    def become(found: Match, op: Op, keep: str = "") -> None:
        numbers = [token.value for token in found.all("number")]
        unit = next((number.unit for number in numbers if number.unit), None)
        found.become("test", value=Test(op, [n.value for n in numbers], unit), keep=keep)

    for found in sentence.matches(
        "between number and number | 'from'? number (.'to'|.dash) number"
    ):
        become(found, "between")
    for found in sentence.matches("[==]? number (or_more|or_less|.plus(?!amount number))"):
        become(found, "<=" if found.has("or_less") else ">=")
    for found in sentence.matches("number (.amount|.rows|.category) (or_more|or_less)"):
        noun = found.tokens[1]
        become(
            found,
            "<=" if found.has("or_less") else ">=",
            next(iter(noun.roles & {"column", "rows"})),
        )
    for found in sentence.matches(f"{_SIGN} number"):
        become(found, next(sign for sign in _SIGNS if found.tokens[0].is_a(sign)))


def _texts(sentence: Sentence) -> None:
    text = "(quoted|unknown|label)"
    for found in sentence.matches(f"category contains {text} | contains {text} 'in' category"):
        word = found.all("quoted", "unknown", "label")[0]
        _become(found, found["category"].column, "contains", word.text)
    for found in sentence.matches("(category|identifier) [==]? (quoted|unknown|number|letter)"):
        column, said = sentence.column(found.tokens[0]), found.tokens[-1]
        alike = [label for label in labels(column) if str(label).casefold() == said.word]
        is_unlisted = column.distinct > len(labels(column)) and not found.after.is_a("unknown")
        is_a_name = said.is_a("quoted") or (is_unlisted and not said.text.islower())
        if alike or (is_a_name and not holds_numbers(column)):
            _one_of(found, column.name, alike or [said.text])


def _labels(sentence: Sentence) -> None:
    for found in sentence.matches("label ((comma|and|or|versus|divided)+ label)*"):
        said = found.all("label")
        while not (owners := [n for n in said[0].value if all(n in t.value for t in said)]):
            said.pop()
        found.tokens[found.tokens.index(said[-1]) + 1 :] = []
        name = _owner(found, owners)
        if (
            stem(said[-1].text) in _SIZES
            and found.after.is_a("amount")
            and not sentence.lead(found.after)
        ):
            raise Unread([said[-1], found.after], "Give the number from which it counts as that.")
        is_compared = len(said) > 1 and sentence.has("versus", "differ")
        values = [label for token in said for label in token.value[name]]
        token = _one_of(found, name, values, "named", *["compared"] * is_compared)
        for pattern in ("column [==]? (not|without|[!=])? condition", "condition dash? .column"):
            for beside in sentence.matches(pattern):
                is_group = beside.tokens[0].is_a("column") and beside.before.is_a(
                    "by", "per", "each"
                )
                if token in beside.tokens and beside["column"].column == name and not is_group:
                    sentence.drop(beside["column"], *beside.all("==", "dash"))


def _owner(found: Match, owners: list[str]) -> str:
    """Of the columns that hold a label, the one that the words around it point to."""
    if len(owners) == 1:
        return owners[0]
    sentence = found.sentence
    before = sentence.before(found.before) if found.before.is_a("==", "not", "!=") else found.before
    beside = [
        token.column
        for token in (found.after, before)
        if token.is_a("column") and token.column in owners
    ]
    beside = (
        beside
        if not (before.column in beside and sentence.before(before).is_a("by", "per", "each"))
        else beside[:-1]
    )
    lead = {token.word for token in sentence.lead(found.tokens[0])}
    lead |= {"from"} if "out of" in lead else {"to"} if "into" in lead else set()
    ends = [n for way in lead & _ENDS.keys() for n in owners if stem_set(n) & stem_set(_ENDS[way])]
    if len(chosen := beside[:1] or ends) != 1:
        text = found.become("unknown")
        options = [f"{name} {text.text}" for name in owners]
        raise Unread([text], f"That is a value of {' and of '.join(owners)}: say which.", options)
    return chosen[0]


def _comparisons(sentence: Sentence) -> None:
    """A test that follows a total or a count is left for a query, as a threshold."""
    numeric = "(amount|year)"
    for found in sentence.matches(
        f"test (.amount|('in'|'on'|'of') amount) | {numeric} not? test(?! (.amount|.rows))"
    ):
        before = found.before
        is_of_groups = before.is_a(*AGGREGATES, "count") or found.after.word in (
            "in total",
            "on average",
        )
        if found.tokens[0].is_a("test") and before.is_a("amount", "year", "measure"):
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
            _one_of(found, column.name, scaled(test, column, numbers[0]))
    for found in sentence.matches("flag number"):
        if (truth := roles.truth(found["number"].value.value)) is not None:
            _flag(found, truth)
    for found in sentence.matches("condition (and|but) test(?! (.amount|.rows))"):
        if found["condition"].is_a("compared_to_number"):
            _compare(Match(sentence, [found["test"]]), found["condition"].column)
    for found in sentence.matches(
        "test(?! (.amount|.rows|.category|.flag|.event|.distinct|.condition))"
    ):
        if name := _implied_column(found):
            _compare(found, name)


def _compare(found: Match, name: str, keep: str = "") -> None:
    test: Test = found["test"].value
    values = scaled(test, found.sentence.table.columns[name], found["test"])
    negated = found.all(keep)
    token = _become(
        found, name, test.op, sorted(values) if len(values) > 1 else values[0], "compared_to_number"
    )
    at = found.sentence.tokens.index(token)
    found.sentence.tokens[at:at] = negated


def _implied_column(found: Match) -> str | None:
    """ "Orders over $100", "customers over 60", "longer than 300 km"."""
    sentence, test, before = found.sentence, found["test"], found.before
    before = sentence.before(before) if before.is_a("not", "without") else before
    if not before.is_a("rows", "entity", "condition", "flag", "without", "edge", "comma"):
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


def _negations(sentence: Sentence) -> None:
    for found in sentence.matches("(all|rows|category) but condition"):
        if found.has("all") or found.before.is_a("all"):
            sentence.swap(found["but"], found["but"].as_a("without"))
    for found in sentence.matches("(all|each) category without condition"):
        if found.has("all") and found["category"].column == found["condition"].column:
            sentence.drop(found["category"])
    for found in sentence.matches("'leave' condition 'out'"):
        found.replace(found.tokens[0].as_a("without"), found["condition"])
    for found in sentence.matches("(not|without|[!=]|no) dash? (all|rows|entity)* condition"):
        token, after = found["condition"], found.after
        condition: Condition = token.value
        # "Excluding online orders in the North" may leave out less than each alone would.
        later = sentence.after(after) if after.is_a("rows") else after
        is_tied = (
            later.is_a("condition", "flag") and not found.has("not") and not later.is_a("time")
        )
        if condition.op not in _OPPOSITES or is_tied:
            raise Unread(found.tokens, "Say which rows to keep, rather than which to leave out.")
        found.become(
            "condition",
            "negated",
            *["left_out"] * found.has("without"),
            value=condition.replace(op=_OPPOSITES[condition.op]),
            column=token.column,
            keep="rows",
        )
    for found in sentence.matches("negated rows? (comma|and|or)+ condition"):
        if not found.tokens[-1].is_a("negated", "time") and found.all("and", "or"):
            other = found.tokens[-1]
            if other.is_a("named") and not any(
                t.is_a("link", "verb") for t in sentence.lead(other)
            ):
                negated = other.value.replace(op=_OPPOSITES[other.value.op])
                sentence.swap(other, other.as_a("condition", "negated", value=negated))
                sentence.drop(*found.all("or"))
            else:
                raise Unread([other], "It is not plain whether those are kept or left out.")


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
