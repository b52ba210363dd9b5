"""Rewrites statistics of columns into `measure` tokens: "min, max and mean price"."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from nbpilot_protocols.specs import Measure
from nbpilot_server.language import comparisons, meanings
from nbpilot_server.language.sentence import Match, Sentence, Unread
from nbpilot_server.language.tokens import Token
from nbpilot_server.language.words import is_plural

AGGREGATES = (*comparisons.AGGREGATES, "quantile")
_AGGREGATE = f"({'|'.join(AGGREGATES)})"


@dataclass
class Draft:
    """A measure that later words may add to."""

    fields: dict[str, Any]
    own: list[Token] = field(default_factory=list)
    """The conditions that stood inside its words, as in "the number of returned orders"."""
    is_averaged: bool = False
    """It is a total or a count that "average" was said of, so it needs a "per"."""

    def measure(self) -> Measure:
        return Measure.model_validate(self.fields)

    @property
    def subject(self) -> str:
        """The words that say what it measures."""
        tested = (f"{each.column} {each.value}" for each in self.fields.get("where", []))
        return self.fields.get("column") or " ".join(tested)


def read(sentence: Sentence) -> None:
    for found in sentence.matches("nth ((comma|and)+ nth)* percentile"):
        parts = [
            part for nth in found.all("nth") for part in (nth.as_a("and"), nth.as_a("quantile"))
        ]
        found.replace(*parts[1:])
    for found in sentence.matches("(mean|median) (entity|rows) ('value'|'amount'|amount)"):
        _of_a_noun(found)
    aggregates = f"{_AGGREGATE} ((comma|and|divided)+ {_AGGREGATE})*"
    columns = "(amount|year) ((comma|and)+ amount(?! (per|divided)))*"
    for found in sentence.matches(
        f"{aggregates} open? (condition dash?)* (rows|adjective)? {columns} close?"
    ):
        said = found.all(*AGGREGATES)
        if len(said) > 1 or not said[0].is_a("max", "min"):
            become(found, said, found.all("amount", "year"))
    for found in sentence.matches("(mean|sum) adjective? measure"):
        found["measure"].value.is_averaged = found.has("mean")
        sentence.drop(found.tokens[0])
    _said_afterwards(sentence)


def read_extremes(sentence: Sentence) -> None:
    """With nothing to rank, "the highest fare" is a maximum."""
    extreme = "(max|min) open? (condition|rows)* (amount|date|year) close?"
    for found in sentence.matches(f"{extreme} | (latest|earliest) (date|year)"):
        end = found.tokens[0]
        said = end.as_a("max" if end.is_a("max", "latest") else "min")
        if end.word not in ("most", "least", "fewest"):
            become(found, [said], found.all("amount", "date", "year"))


def become(found: Match, said: list[Token], columns: list[Token]) -> Draft:
    drafts = [statistic(each, column) for column in columns for each in said]
    drafts[0].own = found.all("condition")
    whole = found.become("measure")
    kept = found.all("condition", "adjective")
    Match(found.sentence, [whole]).replace(*listed(whole, drafts, ["measure"]), *kept)
    return drafts[0]


def listed(token: Token, drafts: list[Draft], roles: list[str]) -> list[Token]:
    """Tokens for the drafts, with "and" between them."""
    pairs = [(token.as_a("and"), token.as_a(*roles, value=draft)) for draft in drafts]
    return [each for pair in pairs for each in pair][1:]


def statistic(said: Token, column: Token) -> Draft:
    name = next(role for role in AGGREGATES if said.is_a(role))
    operand = column.value if column.is_a("derived") else None
    fields = {"aggregate": name, "column": column.column, "combine": operand}
    if operand and operand["op"] == "/" and name == "sum":
        fields |= {"combine": None, "per": {"aggregate": "sum", "column": operand["column"]}}
    return Draft(fields | {"quantile": said.value if name == "quantile" else None})


def unsaid(sentence: Sentence, column: Token) -> list[Draft]:
    """Where no aggregate is named: the total, the mean, or both if it is not plain which."""
    adds_up = meanings.adds_up(sentence.column(column))
    if column.is_a("derived"):
        is_duration = sentence.column(column).kind == "datetime"
        adds_up = not is_duration and (column.value["op"] in "*/" or adds_up)
    if sentence.has("weight"):
        adds_up = False
    elif adds_up is None and sentence.has("share", "cumulative", "much"):
        adds_up = True
    if adds_up is None:
        sentence.notes.append(f"Both the total and the mean of {column.column} could be meant.")
    names = ["sum", "mean"] if adds_up is None else ["sum" if adds_up else "mean"]
    return [statistic(column.as_a(name), column) for name in names]


def thresholds(op: str, values: Sequence[Any]) -> list[dict[str, Any]]:
    ops = [">=", "<="] if op == "between" else [op]
    return [{"op": op, "value": value} for op, value in zip(ops, sorted(values), strict=True)]


def set_threshold(sentence: Sentence, token: Token, draft: Draft) -> None:
    test: comparisons.Test = token.value
    values, fields = test.values, draft.fields
    if test.unit == "percent" and fields.get("show") in ("share", "growth"):
        values = [value / 100 for value in values]
    elif fields.get("show") in ("share", "growth") and max(values) > 1:
        raise Unread([token], "Give that as a percentage, such as 20%.")
    elif fields.get("column") and not fields.get("combine"):
        values = comparisons.scaled(test, sentence.table.columns[fields["column"]], token)
    elif test.unit not in (None, "day", "money"):
        raise Unread([token])
    fields["having"] = thresholds(test.op, values)
    sentence.drop(token)


def _said_afterwards(sentence: Sentence) -> None:
    """As in "which office pays the most on average"."""
    said, amounts = sentence.all("sum", "mean", "median", "std", "quantile"), sentence.all("amount")
    if len(said) != 1:
        return
    [token], figures = said, sentence.all("measure")
    is_adverb = token.word in ("on average", "in total", "typically")
    if amounts and (is_adverb or amounts[-1].start < token.start or not sentence.has("max", "min")):
        for amount in amounts:
            become(Match(sentence, [amount]), said, [amount])
        sentence.drop(token)
    elif figures and not amounts and token.is_a("sum"):
        sentence.drop(token)
    elif (
        len(figures) == 1 and is_adverb and figures[0].value.fields["aggregate"] in ("count", "sum")
    ):
        figures[0].value.is_averaged = True
        sentence.drop(token)


def _of_a_noun(found: Match) -> None:
    """ "Average order value" is of each order, which may have several rows."""
    sentence, noun = found.sentence, found.all("entity", "rows")[0]
    names = [token.column for token in found.all("amount")] or meanings.main_money(sentence.table)
    if is_plural(noun.text) or len(names) != 1:
        return
    fields = statistic(found.tokens[0], noun.as_a("amount", column=names[0])).fields
    if noun.is_a("entity") and meanings.adds_up(sentence.table.columns[names[0]]) is not False:
        if not found.has("mean"):
            raise Unread(found.tokens, f"That needs the total of each {noun.column} first.")
        fields |= {"aggregate": "sum", "per": {"aggregate": "distinct", "column": noun.column}}
    if not found.has("amount"):
        sentence.notes.append(f'"{found.tokens[-1].text}" was read as {names[0]}.')
    found.become("measure", value=Draft(fields))
