"""Puts a query with measures together, once its words have been rewritten."""

from typing import Any

from nbpilot_protocols.specs import Query
from nbpilot_server.analyses.query.read import (
    counts,
    doubts,
    groups,
    growth,
    measures,
    ranking,
    ratios,
)
from nbpilot_server.analyses.query.read.measures import Draft
from nbpilot_server.analyses.query.read.ranking import ENDS, Ranking
from nbpilot_server.language import filters, meanings
from nbpilot_server.language.sentence import Match, Sentence, Unread
from nbpilot_server.language.tokenizer import column_token
from nbpilot_server.language.tokens import Token
from nbpilot_server.language.words import is_plural

_MOST_COLUMNS_OF_A_TABLE = 30
_EARNING = ("mak", "made", "earn", "sell", "bring", "brought", "take", "took")


def read(sentence: Sentence, ranked: Ranking) -> list[Query]:
    subjects = _thresholds_of_totals(sentence, [] if ranked.is_of_rows else ranked.subjects)
    is_a_place = sentence.tokens[0].word in ("where", "when") and sentence.has("max", "min")
    if not (subjects or ranked.limit or is_a_place):
        measures.read_extremes(sentence)
    _bare_amounts(sentence, subjects)
    if not sentence.has("measure"):
        subjects = _implied_measure(sentence, subjects)
    ratios.read_averages(sentence)
    tokens = sentence.all("measure")
    drafts: list[Draft] = [token.value for token in tokens]
    doubts.about_the_list(sentence, tokens)
    doubts.about_nesting(sentence, subjects, tokens)
    doubts.settle_conditions(sentence, tokens)
    growth.read(sentence, drafts, is_ranked=bool(subjects) and sentence.has(*ENDS))
    for found in sentence.matches("measure (comma|group|condition)* test") if subjects else ():
        measures.set_threshold(sentence, found["test"], found["measure"].value)

    if sorter := sentence.find("(rank|by) by? measure"):
        drafts.sort(key=lambda draft: draft is not sorter["measure"].value)
        sentence.drop(*sorter.all("by"))
    order = ranking.order(sentence, drafts[0].subject)
    is_selective = bool(order) or any("having" in draft.fields for draft in drafts)
    subjects = _without_bystanders(sentence, subjects, drafts, is_selective)
    limit = ranked.limit or (1 if ranked.is_one and subjects else None)
    fields = _layout(sentence, subjects, limit) | {"order": order, "limit": limit}
    if fields["by"]:
        sentence.take("breakdown", "apart", "versus")
        if not order:
            sentence.take("differ", "distribution", "explore", "degree")
        if sentence.has("compared") and not order:
            sentence.take("comparative")
    elif order or limit:
        raise Unread(tokens, "Say what to rank by that.")
    sentence.take("measure", "much", "versus" if len(drafts) > 1 else "")
    where = filters.conditions(sentence.take("condition"))
    sentence.finish()

    found_measures = [draft.measure() for draft in drafts]
    distinct = [each for at, each in enumerate(found_measures) if each not in found_measures[:at]]
    is_either = order and len(tokens) == 2 and all(token.is_a("unsure") for token in tokens)
    choices = [[each] for each in distinct] if is_either else [distinct]
    specs = [Query(where=where, measures=each, **fields) for each in choices]
    doubts.about_stocks(sentence, specs[0])
    return specs


def _thresholds_of_totals(sentence: Sentence, subjects: list[Token]) -> list[Token]:
    """In "customers who spent over 1000" it is each one's total, and "how many" counts them."""
    for found in sentence.matches("(category|key|headcount) time* compared_to_number"):
        token = found["compared_to_number"]
        is_subject = found.tokens[0] in subjects or found.has("headcount")
        adds_up = meanings.adds_up(sentence.table.columns[token.column])
        if is_subject and adds_up:
            if len(sentence.all("amount", "measure")) > len(sentence.all("headcount")):
                raise Unread([token], "That may be of each row, or of each one's total.")
            having = measures.thresholds(token.value.op, token.value.values)
            draft = Draft({"aggregate": "sum", "column": token.column, "having": having})
            sentence.swap(token, token.as_a("measure", value=draft))
    heads, figures = sentence.all("headcount"), sentence.all("measure", "amount")
    has_threshold = sentence.has("test") or any(
        "having" in t.value.fields for t in sentence.all("measure")
    )
    if subjects or not (heads and has_threshold and len(figures) == 2):
        return subjects
    if sentence.has("group"):
        raise Unread(sentence.all("group"), "Groups that pass a threshold cannot be grouped again.")
    fields = heads[0].value.fields
    subject = column_token(heads[0], fields["column"], sentence.names)
    if period := fields.get("period"):
        subject = subject.as_a("key", value=groups.in_time(sentence, subject, period))
    sentence.swap(heads[0], subject)
    return [subject]


def _bare_amounts(sentence: Sentence, subjects: list[Token]) -> None:
    context = ("group", "condition", "much", "measure", "trend", "weight", *growth.WORDS)
    is_alone = not subjects and not sentence.has(*context)
    for amount in sentence.all("amount"):
        drafts = measures.unsaid(sentence, amount)
        is_a_ratio = amount.is_a("derived")
        if is_alone and not is_a_ratio and drafts[-1].fields["aggregate"] == "mean":
            options = [f"{word} {amount.text}" for word in ("mean", "total", "distribution of")]
            raise Unread([amount], "Say what to compute of it.", options)
        roles = ["measure", "unsaid", *["unsure"] * (len(drafts) > 1)]
        Match(sentence, [amount]).replace(*measures.listed(amount, drafts, roles))


def _implied_measure(sentence: Sentence, subjects: list[Token]) -> list[Token]:
    """With no figure named, rows are counted, unless the words are about selling."""
    said = [
        *sentence.all("selling", "much"),
        *subjects,
        *sentence.all("rows", "group", "condition"),
    ]
    fields: dict[str, Any] = {"aggregate": "count"}
    is_counted = sentence.has("rows", "breakdown", "crosstab") or sentence.find("condition group")
    if sentence.has("selling", "much"):
        fields = {"aggregate": "sum", "column": _sold(sentence, said[0])}
    elif (ends := sentence.all(*ENDS)) and not sentence.has("common"):
        raise Unread(ends[:1], "Say by what to rank them, such as “by number of rows”.")
    elif not said or not (subjects or is_counted) or any(token.word == "sales" for token in said):
        if not said:
            sentence.finish()
        raise Unread(said or sentence.tokens, "Say what to compute.")
    elif subjects and sentence.has("group") and not sentence.has("common", "paired"):
        is_asked_for = sentence.find("which|request")
        if subjects[0].is_a("entity") or (is_plural(subjects[0].text) and not is_asked_for):
            fields = counts.counted(subjects[0])  # "customers by region"
            sentence.drop(*subjects)
            subjects = []
    sentence.tokens.append(said[0].as_a("measure", value=Draft(fields), start=len(sentence.text)))
    return subjects


def _sold(sentence: Sentence, token: Token) -> str:
    names = sentence.names.columns_called("quantity") if token.is_a("selling") else []
    if token.is_a("selling") or any(
        verb.word.startswith(_EARNING) for verb in sentence.all("verb")
    ):
        names = names or sentence.names.columns_called("revenue")
    if len(names) != 1:
        raise Unread([token], "Say which column that is of.")
    sentence.notes.append(f'"{token.text}" was taken to be by {names[0]}.')
    return names[0]


def _without_bystanders(
    sentence: Sentence, subjects: list[Token], drafts: list[Draft], is_selective: bool
) -> list[Token]:
    """In "revenue from customers in the North", "customers" asks for nothing."""
    for token in sentence.all("entity"):
        lead = {each.word for each in sentence.lead(token)}
        is_aside = lead & {"of", "for", "from", "among", "to"} or sentence.before(token).is_a(
            "condition"
        )
        is_late = sentence.all("measure")[0].start < token.start
        if (
            is_aside
            and is_late
            and not token.is_a("group")
            and not (is_selective and token in subjects)
        ):
            for fields in (draft.fields for draft in drafts):
                is_typical = fields["aggregate"] in ("mean", "median")
                if is_typical and meanings.adds_up(sentence.table.columns[fields["column"]]):
                    raise Unread([token], "That may be of the rows, or of each one's total.")
            sentence.drop(token)
    return [token for token in subjects if token in sentence.tokens or token.word == "who"]


def _layout(sentence: Sentence, subjects: list[Token], limit: int | None) -> dict[str, Any]:
    """Which groups are ranked, which are outer ones, and which are spread across."""
    grouped = sentence.take("group")
    sentence.drop(*subjects)
    asked = [groups.group_of(sentence, token) for token in subjects]
    shares = [token.value.fields for token in sentence.all("measure") if token.is_a("a_share")]
    restarts = limit or any(not fields.get("where") for fields in shares)
    outer = []
    if asked and limit:
        outer = [token for token in grouped if not token.is_a("growing")]
    elif restarts and len(grouped) + len(asked) > 1:
        outer = [t for t in grouped if t.is_a("outer") or (limit and t.is_a("per_group"))]
        outer = outer if asked or len(outer) < len(grouped) else outer[:-1]
    within = [token.value for token in outer]
    by = [*asked, *(token.value for token in grouped if token not in outer)]
    by = [each for index, each in enumerate(by) if each not in [*within, *by[:index]]]
    across = next((token.value for token in grouped if token.is_a("across")), None)
    if sentence.take("crosstab") and not across and len(by) > 1:
        is_narrow = sentence.table.columns[by[-1].column].distinct <= _MOST_COLUMNS_OF_A_TABLE
        across = by[-1] if is_narrow or by[-1].period else by[0]
    return {"by": [each for each in by if each != across], "within": within, "across": across}
