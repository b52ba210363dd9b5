"""Rewrites the words that say what to compute into `measure` tokens."""

from dataclasses import dataclass, field
from typing import Any

from nbpilot_protocols.specs import Measure
from nbpilot_server.language import filters, meanings
from nbpilot_server.language.sentence import Match, Sentence, Unread
from nbpilot_server.language.tokens import Token
from nbpilot_server.language.words import is_plural, stem, stem_set

_OPERATORS = {"minus": "-", "plus": "+", "times": "*", "divided": "/", "per": "/"}
_AGGREGATE = "(sum|mean|median|std|min|max|quantile)"
_THING = "(rows|category|identifier|amount|key|year|date)"
_GOODS = stem_set("product item category sku model article")
_MOST_GROUPS_OF_A_MEAN = 50


@dataclass
class Draft:
    """A measure that later words may add to."""

    fields: dict[str, Any]
    own: list[Token] = field(default_factory=list)
    """The conditions that stood inside its words, as in "the number of returned orders"."""
    is_averaged: bool = False
    """It is a total or a count that "average" was said of, so it needs a "per"."""

    def measure(self, **changes: Any) -> Measure:
        return Measure.model_validate(self.fields | changes)


def read_arithmetic(sentence: Sentence) -> None:
    """Before the groups, as "per click" is a ratio and "per region" is not."""
    for found in sentence.matches(
        "(unknown|amount|per|rate|ratio)+ open amount (minus|plus|times|divided) amount close"
    ):
        found.replace(*found.tokens[found.tokens.index(found["open"]) + 1 : -1])
    for found in sentence.matches("weighted by amount | amount dash? .weighted"):
        found.become("weight", column=found["amount"].column)
    for found in sentence.matches(
        "amount (minus|plus|times|divided|per) amount | gap between amount and amount"
        "| ratio amount 'to' amount | amount 'to' amount ratio | amount 'as' share sum? amount"
    ):
        first, second = found.all("amount")
        is_a_group = found.has("per") and not _divides(sentence, second)
        if not (is_a_group or found.has("derived")):
            op = next((op for role, op in _OPERATORS.items() if found.has(role)), "/")
            operand = {"op": "-" if found.has("gap") else op, "column": second.column}
            found.become("amount", "derived", column=first.column, value=operand)


def read_counts(sentence: Sentence) -> None:
    """ "How many customers", "order count", "the most tickets", "more than 5 visits"."""
    things = f"distinct? 'new'? (condition dash?)* {_THING}"
    for found in sentence.matches(f"count {things} | distinct (condition dash?)* {_THING} count?"):
        _count(found, found.tokens[-1 - found.tokens[-1].is_a("count")])
    for found in sentence.matches("(condition dash?)* (rows|entity|category) .count(?! 'of')"):
        if not found["count"].word.endswith(("of", "many")):
            _count(found, found.all("rows", "column")[-1])
    for found in sentence.matches(f"('most'|'fewest'|'least'|test) {things}"):
        noun = found.tokens[-1 - found.tokens[-1].is_a("count")]
        if not noun.is_a("amount", "date") and is_plural(noun.text) + found.has("test"):
            lead, found.tokens = found.tokens[0], found.tokens[1:]
            draft = _count(found, noun)
            if lead.is_a("test"):
                draft.fields["having"] = thresholds(sentence, lead, draft)
                sentence.drop(lead)
    for found in sentence.matches("(count|'most'|'fewest') condition | count"):
        keep = [token for token in found.tokens if token.is_a("max", "min", "condition")]
        fields = _of_goods(sentence, found.all("condition")) or {"aggregate": "count"}
        measure = found.tokens[0].as_a("measure", value=Draft(fields, found.all("condition")))
        found.replace(*[t for t in keep if t.is_a("max", "min")], measure, *found.all("condition"))
    for found in sentence.matches("(flag|condition) .rate | rate 'of' (flag|condition)"):
        draft = Draft({"aggregate": "count", "show": "share", "where": [found["condition"].value]})
        found.become("measure", value=draft)


def read_statistics(sentence: Sentence) -> None:
    for found in sentence.matches("nth ((comma|and)+ nth)* percentile"):
        listed = [
            part for nth in found.all("nth") for part in (nth.as_a("and"), nth.as_a("quantile"))
        ]
        found.replace(*listed[1:])
    for found in sentence.matches(
        "mean (entity|rows) ('value'|'size'|amount)"
    ):  # "average order value"
        _per_noun(found)
    aggregates = f"{_AGGREGATE} ((comma|and|divided)+ {_AGGREGATE})*"
    columns = "(amount|year) ((comma|and)+ amount(?! (per|divided)))*"
    for found in sentence.matches(
        f"{aggregates} (condition dash?)* (rows|'sum'|adjective)? {columns}"
    ):
        said = found.all(*filters.AGGREGATES, "quantile")
        if len(said) > 1 and said[-1].is_a("sum") and not found.all("comma", "and"):
            continue
        if len(said) > 1 or not said[0].is_a("max", "min"):
            _statistics(found, said, found.all("amount", "year"))
    for found in sentence.matches("(mean|sum) adjective? (measure|rows|condition* rows)"):
        if found.has("measure"):
            found["measure"].value.is_averaged = found.has("mean")
            sentence.drop(found.tokens[0])
        elif found.has("sum") or sentence.has("per_group"):
            kept = found.all("adjective")
            _count(found, found["rows"]).is_averaged = found.has("mean")
            sentence.tokens += kept
    said, amounts = sentence.all("sum", "mean", "median", "std", "quantile"), sentence.all("amount")
    if len(said) == 1 and amounts:  # "which office pays the most on average"
        for amount in amounts:
            _statistics(Match(sentence, [amount]), said, [amount])
        sentence.drop(*said)
    elif len(said) == 1 and said[0].is_a("sum") and sentence.has("measure"):
        sentence.drop(*said)


def statistic(sentence: Sentence, said: Token, column: Token) -> Draft:
    name = next(role for role in (*filters.AGGREGATES, "quantile") if said.is_a(role))
    operand = column.value if column.is_a("derived") else None
    fields = {"aggregate": name, "column": column.column, "combine": operand}
    if operand and operand["op"] == "/" and name == "sum":
        fields |= {"combine": None, "per": {"aggregate": "sum", "column": operand["column"]}}
    return Draft(fields | {"quantile": said.value if name == "quantile" else None})


def unsaid(sentence: Sentence, column: Token) -> list[Draft]:
    """Where no aggregate is named: the total, the mean, or both if it is not plain which."""
    adds_up = meanings.adds_up(sentence.column(column))
    if column.is_a("derived"):
        other = sentence.table.columns[column.value["column"]]
        is_product = column.value["op"] in "*/"
        adds_up = other.kind != "datetime" and (is_product or adds_up)
    if sentence.has("weight"):
        adds_up = False
    elif adds_up is None and sentence.has("share", "cumulative", "much"):
        adds_up = True
    if adds_up is None:
        sentence.notes.append(f"Both the total and the mean of {column.column} could be meant.")
    names = ["sum", "mean"] if adds_up is None else ["sum" if adds_up else "mean"]
    return [statistic(sentence, column.as_a(name), column) for name in names]


def read_ratios(sentence: Sentence) -> None:
    """ "Average revenue per customer" is no mean of rows, but a total over a count."""
    for found in sentence.matches("measure (divided|per) measure"):
        first, second = (token.value for token in found.all("measure"))
        if not first.own and not second.own:
            first.fields["per"] = second.fields
            found.replace(found["measure"])
    for found in sentence.matches("per rows"):
        for token in sentence.all("amount"):
            _statistics(Match(sentence, [token]), [token.as_a("mean")], [token])
        if all(token.value.fields["aggregate"] != "sum" for token in sentence.all("measure")):
            sentence.drop(*found.tokens)
    drafts = [token.value for token in sentence.all("measure")]
    for group in [token for token in sentence.all("group") if token.is_a("per_group")]:
        averaged = [draft for draft in drafts if _is_over(sentence, draft, group)]
        if averaged and len(averaged) != len(drafts):
            raise Unread([group], "Ask for that average in a sentence of its own.")
        for draft in averaged:
            counted = {"aggregate": "distinct", "column": group.value.column}
            draft.fields["per"] = counted | {"period": group.value.period}
            draft.fields["aggregate"] = draft.fields["aggregate"].replace("mean", "sum")
            draft.is_averaged = False
        if averaged:
            sentence.drop(group)
    for token in sentence.all("measure"):
        if token.value.is_averaged:
            raise Unread([token], "Say what to average that over, such as “per day”.")


def thresholds(sentence: Sentence, token: Token, draft: Draft) -> list[dict[str, Any]]:
    test: filters.Test = token.value
    values = test.values
    if test.unit == "percent" and draft.fields.get("show") in ("share", "growth"):
        values = [value / 100 for value in values]
    elif draft.fields.get("show") == "share" and max(values) > 1:
        raise Unread([token], "Give a share as a percentage, such as 20%.")
    elif draft.fields.get("column") and not draft.fields.get("combine"):
        values = filters.scaled(test, sentence.table.columns[draft.fields["column"]], token)
    ops = [">=", "<="] if test.op == "between" else [test.op]
    return [{"op": op, "value": value} for op, value in zip(ops, sorted(values), strict=True)]


def counted(noun: Token) -> dict[str, Any]:
    if noun.is_a("rows", "identifier"):
        return {"aggregate": "count"}
    if noun.is_a("key"):
        return {"aggregate": "distinct", "column": noun.value.column, "period": noun.value.period}
    return {"aggregate": "distinct", "column": noun.column}


def _divides(sentence: Sentence, amount: Token) -> bool:
    """ "Per unit" and "per bedroom" divide; "per class" and "per rating" make groups."""
    column = sentence.column(amount)
    is_one_of_many = is_plural(column.name) and not is_plural(amount.text)
    return bool(is_one_of_many or meanings.adds_up(column) or column.distinct > 31)


def _count(found: Match, noun: Token) -> Draft:
    sentence, fields = found.sentence, counted(noun)
    if noun.is_a("key") and (noun.value.part or noun.value.bands):
        raise Unread([noun])
    if noun.is_a("key") and not (found.has("distinct") or sentence.has("condition")):
        raise Unread([noun], "For the time between two dates, say “days from ... to ...”.")
    if noun.is_a("amount") and not found.has("distinct"):
        column = sentence.column(noun)
        if column.whole and not meanings.is_money(column):
            is_said = found.before.is_a(*filters.AGGREGATES, "quantile")
            found.replace(*(token for token in found.tokens if not token.is_a("count", "new")))
            if not is_said and meanings.adds_up(column) is not False:
                return _statistics(Match(sentence, [noun]), [noun.as_a("sum")], [noun])
            return Draft({})
        if not any(stem(noun.text) in kind for kind in meanings.KINDS_OF_ROW):
            raise Unread([noun], f"{noun.column} is no count: ask for its total, or for rows.")
        fields = {"aggregate": "count"}
    draft = Draft(fields, found.all("condition"))
    found.become("measure", *["headcount"] * noun.is_a("category"), value=draft, keep="condition")
    return draft


def _of_goods(sentence: Sentence, conditions: list[Token]) -> dict[str, Any] | None:
    """ "How many laptops" counts the units sold, and not the rows that sold any."""
    quantities = sentence.names.columns_called("quantity")
    if conditions and stem_set(conditions[0].value.column) & _GOODS and len(quantities) == 1:
        sentence.notes.append(f"{conditions[0].text} are counted by {quantities[0]}.")
        return {"aggregate": "sum", "column": quantities[0]}
    return None


def _statistics(found: Match, said: list[Token], columns: list[Token]) -> Draft:
    sentence, own = found.sentence, found.all("condition")
    drafts = [statistic(sentence, each, column) for column in columns for each in said]
    drafts[0].own = own
    whole = found.become("measure", value=drafts[0])
    at = sentence.tokens.index(whole) + 1
    others = [
        t for draft in drafts[1:] for t in (whole.as_a("and"), whole.as_a("measure", value=draft))
    ]
    sentence.tokens[at:at] = [*others, *found.all("condition", "adjective")]
    return drafts[0]


def _per_noun(found: Match) -> None:
    sentence, noun = found.sentence, found.all("entity", "rows")[0]
    names = [token.column for token in found.all("amount")] or meanings.main_money(sentence.table)
    if is_plural(noun.text) or len(names) != 1 or found.says("size"):
        return
    if not found.has("amount"):
        sentence.notes.append(f'"{found.tokens[-1].text}" was read as {names[0]}.')
    fields: dict[str, Any] = {"aggregate": "mean", "column": names[0]}
    if noun.is_a("entity") and meanings.adds_up(sentence.table.columns[names[0]]) is not False:
        fields |= {"aggregate": "sum", "per": counted(noun)}
    found.become("measure", value=Draft(fields))


def _is_over(sentence: Sentence, draft: Draft, group: Token) -> bool:
    """Whether the measure is an average over the groups, and not one for each of them."""
    if draft.is_averaged:
        return not group.value.part
    if draft.fields["aggregate"] not in ("mean", "median", "max", "min") or draft.fields.get(
        "combine"
    ):
        return False
    adds_up = meanings.adds_up(sentence.table.columns[draft.fields["column"]])
    is_many = sentence.table.columns[group.value.column].distinct > _MOST_GROUPS_OF_A_MEAN
    if adds_up is False and not group.is_a("adjective"):
        return False
    if not (group.value.period or group.is_a("entity", "adjective") or is_many):
        return False
    is_leading = group.is_a("adjective") and sentence.after(group).is_a("measure")
    if is_leading and not adds_up:  # "monthly average price"
        return False
    if draft.fields["aggregate"] != "mean" or not adds_up:
        raise Unread(
            [group], "That may be of the rows in each, or of their totals.", [f"by {group.text}"]
        )
    return True
