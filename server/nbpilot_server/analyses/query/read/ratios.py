"""Reads arithmetic: on each row, between totals, with weights, and "average per customer"."""

from nbpilot_server.analyses.query.read.measures import Draft
from nbpilot_server.language import meanings
from nbpilot_server.language.sentence import Sentence, Unread
from nbpilot_server.language.tokens import Token
from nbpilot_server.language.words import is_plural

_OPERATORS = {"minus": "-", "gap": "-", "plus": "+", "times": "*"}
_MOST_GROUPS_OF_A_MEAN = 50


def read_arithmetic(sentence: Sentence) -> None:
    """Before the groups, as "per click" is a ratio and "per region" is not."""
    formula = "sum? amount (minus|plus|times|divided) sum? amount"
    for found in sentence.matches(f"(unknown|amount|per|rate|ratio)+ (open|[==]) {formula} close?"):
        start = found.tokens.index(found.all("open", "==")[0]) + 1  # the name is only a name
        found.replace(*(token for token in found.tokens[start:] if not token.is_a("close")))
    for found in sentence.matches("weighted by amount | amount dash? .weighted(?! by)"):
        found.become("weight", column=found["amount"].column)
    for found in sentence.matches(
        "amount (minus|plus|times|divided|per) amount | gap between amount and amount"
        "| ratio amount 'to' amount | amount dash? 'to' dash? amount ratio"
        "| amount 'as' share sum? amount"
    ):
        first, second = found.all("amount")
        if not found.has("derived") and (not found.has("per") or _divides(sentence, second)):
            op = next((op for role, op in _OPERATORS.items() if found.has(role)), "/")
            operand = {"op": op, "column": second.column}
            found.become("amount", "derived", column=first.column, value=operand)


def read_quotients(sentence: Sentence) -> None:
    pattern = "measure (divided|per) measure | ratio measure 'to' measure"
    for found in sentence.matches(pattern):
        first, second = (token.value for token in found.all("measure"))
        if not (first.own or second.own or second.fields.get("show") or second.fields.get("per")):
            first.fields["per"] = second.fields
            found.replace(found["measure"])


def read_averages(sentence: Sentence) -> None:
    """ "Average revenue per customer" is no mean of rows, but a total over a count."""
    tokens = sentence.all("measure")
    drafts: list[Draft] = [token.value for token in tokens]
    for found in sentence.matches("per rows"):
        for token in sentence.all("unsaid"):
            token.value.fields["aggregate"] = "mean"
        if all(draft.fields["aggregate"] not in ("sum", "count") for draft in drafts):
            sentence.drop(*found.tokens)
    for group in sentence.all("per_group"):
        averaged = [draft for draft in drafts if _is_over(sentence, draft, group)]
        if averaged and len(averaged) != len(drafts):
            raise Unread([group], "Ask for that average in a sentence of its own.")
        for draft in averaged:
            counted = {"aggregate": "distinct", "column": group.value.column}
            draft.fields["per"] = counted | {"period": group.value.period}
            draft.fields["aggregate"] = draft.fields["aggregate"].replace("mean", "sum")
            draft.is_averaged = False
        sentence.drop(*[group] * bool(averaged))
    for token in tokens:
        if token.value.is_averaged:
            raise Unread([token], "Say what to average that over, such as “per day”.")
    means = [draft for draft in drafts if draft.fields["aggregate"] == "mean"]
    if means and len(weights := sentence.all("weight")) == 1:
        sentence.take("weight", "weighted")
        for draft in means:
            draft.fields["weight"] = weights[0].column


def _divides(sentence: Sentence, amount: Token) -> bool:
    """ "Per unit" and "per bedroom" divide; "per class" and "per rating" make groups."""
    column = sentence.column(amount)
    is_one_of_many = is_plural(column.name) and not is_plural(amount.text)
    return bool(is_one_of_many or meanings.adds_up(column) or column.distinct > 31)


def _is_over(sentence: Sentence, draft: Draft, group: Token) -> bool:
    """Whether the measure is an average over the groups, and not one for each of them."""
    fields = draft.fields
    if draft.is_averaged:
        if fields["aggregate"] == "distinct":
            raise Unread([group], "That needs a count for each of them first.")
        return not group.value.part
    if fields["aggregate"] not in ("mean", "median", "max", "min") or fields.get("combine"):
        return False
    adds_up = meanings.adds_up(sentence.table.columns[fields["column"]])
    is_many = sentence.table.columns[group.value.column].distinct > _MOST_GROUPS_OF_A_MEAN
    is_leading = group.is_a("adjective") and group.start < sentence.all("measure")[0].start
    if not adds_up and (is_leading or (adds_up is False and not group.is_a("adjective"))):
        return False  # "monthly average price"
    if not (group.value.period or group.is_a("entity", "adjective") or is_many):
        return False
    if fields["aggregate"] != "mean" or not adds_up:
        reason = "That may be of the rows in each, or of their totals."
        raise Unread([group], reason, [f"by {group.text}"])
    return True
