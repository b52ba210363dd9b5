"""Rewrites counts and rates into `measure` tokens: "how many customers", "churn rate"."""

from typing import Any

from nbpilot_server.analyses.query.read import measures
from nbpilot_server.analyses.query.read.measures import Draft
from nbpilot_server.language import meanings
from nbpilot_server.language.sentence import Match, Sentence, Unread
from nbpilot_server.language.tokens import Token
from nbpilot_server.language.words import is_plural, stem_set

_THING = "(condition dash?)* (rows|category|identifier|amount|key|year|date)"
_GOODS = stem_set("product item category sku model article description")


def read_rates(sentence: Sentence) -> None:
    """With nothing else to compute, "churn by plan" is a rate, and "returns by plan" a count."""
    for found in sentence.matches("mean flag | flag (max|min) rate"):
        found.replace(*found.all("max", "min"), found["flag"], found.tokens[0].as_a("rate"))
    flags = sentence.all("flag")
    others = ("amount", "count", "rate", "share", "rows", "entity", "not", "no", "without")
    if len(flags) == 1 and not sentence.has(*others):
        [flag] = flags
        is_counted = is_plural(flag.text) or sentence.before(flag).is_a("sum")
        is_counted |= sentence.before(flag).word in ("most", "fewest") and flag.word.endswith("ed")
        words = [flag.as_a("count"), flag] if is_counted else [flag, flag.as_a("rate")]
        if flag.word.endswith("ed") and not is_counted and sentence.has("which"):
            raise Unread([flag], "Say whether the number or the rate of those is meant.")
        Match(sentence, [flag]).replace(*words)


def read(sentence: Sentence) -> None:
    for found in sentence.matches("count open (times|'*') close"):
        found.replace(found["count"])
    for found in sentence.matches(
        f"count open? distinct? 'new'? {_THING} close? | distinct {_THING} count?"
    ):
        _count(found)
    for found in sentence.matches("(condition dash?)* (rows|category) .count"):
        if not found["count"].word.endswith(("of", "many")):
            _count(found)
    for found in sentence.matches(f"('most'|'fewest'|'least'|test) distinct? 'new'? {_THING}"):
        lead, noun = found.tokens.pop(0), found.tokens[-1]
        if not noun.is_a("amount", "date") and (is_plural(noun.text) or lead.is_a("test")):
            draft = _count(found)
            if lead.is_a("test"):
                measures.set_threshold(sentence, lead, draft)
    for found in sentence.matches("(count|'most'|'fewest') condition | count"):
        _count_of_conditions(found)
    for found in sentence.matches("condition .rate | rate 'of' condition"):
        fields = {"aggregate": "count", "show": "share", "where": [found["condition"].value]}
        found.become("measure", value=Draft(fields))
    for found in sentence.matches(
        "(sum|mean) adjective? condition* (rows|entity)(?! (amount|'value'|'amount'))"
    ):
        if found.has("sum") or sentence.has("per_group"):
            kept = found.all("adjective")
            _count(found).is_averaged = found.has("mean")
            sentence.tokens += kept


def counted(noun: Token) -> dict[str, Any]:
    if noun.is_a("rows", "identifier"):
        return {"aggregate": "count"}
    if noun.is_a("key"):
        return {"aggregate": "distinct", "column": noun.value.column, "period": noun.value.period}
    return {"aggregate": "distinct", "column": noun.column}


def _count(found: Match) -> Draft:
    sentence, noun = found.sentence, found.all("rows", "column", "key", "amount")[-1]
    fields = counted(noun)
    is_a_period = noun.is_a("key") and noun.value.period
    if noun.is_a("key") and not (is_a_period and sentence.has("distinct", "condition", "test")):
        raise Unread([noun], "For the time between two dates, say “days from ... to ...”.")
    if noun.is_a("amount") and not found.has("distinct"):
        column = sentence.column(noun)
        if noun.is_a("derived") or (column.whole and not meanings.is_money(column)):
            return _count_of_an_amount(found, noun)
        if not meanings.names_rows(noun.text):
            raise Unread([noun], f"{noun.column} is no count: ask for its total, or for rows.")
        fields = {"aggregate": "count"}  # "the number of sales"
    draft = Draft(fields, found.all("condition"))
    is_of_groups = fields["aggregate"] == "distinct"
    found.become("measure", *["headcount"] * is_of_groups, value=draft, keep="condition")
    return draft


def _count_of_an_amount(found: Match, noun: Token) -> Draft:
    """ "How many units" is their total, and "the mean number of calls" their mean."""
    sentence = found.sentence
    is_said = found.before.is_a(*measures.AGGREGATES) or sentence.has("mean", "median")
    sentence.drop(*found.all("count", "new"))
    if is_said or noun.is_a("derived"):
        return Draft({})
    adds_up = meanings.adds_up(sentence.column(noun))
    if adds_up is False or not (adds_up or is_plural(noun.column.split("(")[0].strip())):
        options = [f"different {noun.text}"]
        raise Unread([noun], "Say whether its total, mean or different values are meant.", options)
    return measures.become(Match(sentence, [noun]), [noun.as_a("sum")], [noun])


def _count_of_conditions(found: Match) -> None:
    """ "How many laptops" counts the units sold, and not the rows that sold any."""
    sentence, own, ends = found.sentence, found.all("condition"), found.all("max", "min")
    if ends and (own[0].is_a("time") or found.tokens[1] is not own[0] or sentence.has("amount")):
        return
    fields = {"aggregate": "count"}
    quantities = sentence.names.columns_called("quantity")
    if own and stem_set(own[0].column) & _GOODS and len(quantities) == 1:
        sentence.notes.append(f"{own[0].text} are counted by {quantities[0]}.")
        fields = {"aggregate": "sum", "column": quantities[0]}
    found.replace(*ends, found.tokens[0].as_a("measure", value=Draft(fields, own), text=""), *own)
