"""Conditions on labels and on text: "in the North or West", "subject contains refund"."""

from nbpilot_server.language.conditions import become, one_of
from nbpilot_server.language.sentence import Match, Sentence, Unread
from nbpilot_server.language.words import stem, stem_set
from nbpilot_server.table import holds_numbers, labels

_ENDS = {"from": "origin source from departure start", "to": "destination to arrival end"}
_SIZES = stem_set("high low medium large small long short big top")


def read(sentence: Sentence) -> None:
    _texts(sentence)
    _labels(sentence)


def _texts(sentence: Sentence) -> None:
    text = "(quoted|unknown|label)"
    for found in sentence.matches(
        f"category contains {text} | contains {text} 'in' category "
        "| 'with' (.quoted|.unknown) 'in' category"
    ):
        word = found.all("quoted", "unknown", "label")[0]
        become(found, found["category"].column, "contains", word.text)
    for found in sentence.matches("(category|identifier) [==]? (quoted|unknown|number|letter)"):
        column, said = sentence.column(found.tokens[0]), found.tokens[-1]
        alike = [label for label in labels(column) if str(label).casefold() == said.word]
        is_unlisted = column.distinct > len(labels(column)) and not found.after.is_a("unknown")
        is_a_name = said.is_a("quoted") or (is_unlisted and not said.text.islower())
        if (
            said.is_a("number")
            and holds_numbers(column)
            and len(found.tokens) <= 2 + found.says("is", "=", "==")
        ):
            one_of(found, column.name, [said.value.value])
        elif alike or (is_a_name and not holds_numbers(column)):
            one_of(found, column.name, alike or [said.text])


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
        is_compared = len(said) > 1 and sentence.has("versus", "differ", "apart")
        is_joined = len(said) > 1 and found.has("and") and not is_compared
        is_bought = any(each.is_a("verb") for each in sentence.lead(said[0]))
        roles = ["compared"] * is_compared + ["joined"] * (is_joined and is_bought)
        values = [label for token in said for label in token.value[name]]
        token = one_of(found, name, values, "named", *roles)
        for pattern in ("column [==]? (not|without|[!=])? condition", "condition dash? .column"):
            for beside in sentence.matches(pattern):
                is_group = beside.tokens[0].is_a("column") and beside.before.is_a(
                    "by", "per", "each"
                )
                is_group &= not any(each.is_a("link") for each in sentence.lead(beside.tokens[0]))
                if token in beside.tokens and beside["column"].column == name and not is_group:
                    sentence.drop(beside["column"], *beside.all("==", "dash"))


def _owner(found: Match, owners: list[str]) -> str:
    """Of the columns that hold a label, the one that the words around it point to."""
    if len(owners) == 1:
        return owners[0]
    sentence = found.sentence
    before = sentence.before(found.before) if found.before.is_a("==", "not", "!=") else found.before
    is_a_group = sentence.before(before).is_a("by", "per", "each")
    around = [found.after] if is_a_group else [found.after, before]
    beside = [token.column for token in around if token.is_a("column") and token.column in owners]
    lead = {token.word for token in sentence.lead(found.tokens[0])}
    lead |= {"from"} if "out of" in lead else {"to"} if "into" in lead else set()
    ends = [n for way in lead & _ENDS.keys() for n in owners if stem_set(n) & stem_set(_ENDS[way])]
    if len(chosen := beside[:1] or ends) != 1:
        text = found.become("unknown")
        options = [f"{name} {text.text}" for name in owners]
        raise Unread([text], f"That is a value of {' and of '.join(owners)}: say which.", options)
    return chosen[0]
