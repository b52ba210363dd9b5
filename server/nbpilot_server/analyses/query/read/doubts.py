"""Wordings whose every word is known, but which a query would answer as another question."""

from itertools import pairwise

from nbpilot_protocols.specs import Query
from nbpilot_server.analyses.query.read.ranking import ENDS, Ranking
from nbpilot_server.language import filters, meanings
from nbpilot_server.language.sentence import Sentence, Unread
from nbpilot_server.language.tokens import Token

_AUXILIARIES = ("do", "does", "did", "is", "are", "was", "were", "has", "have")


def about_whole_groups(sentence: Sentence, ranked: Ranking) -> None:
    """Conditions test single rows, so they cannot find "customers who never bought a desk"."""
    groups = [t for t in ranked.subjects if not t.is_a("rows")] + sentence.all("headcount")
    groups = [] if sentence.find("'select'") else groups
    for token in sentence.tokens[sentence.place(groups[0]) :] if groups else ():
        is_quantified = token.is_a("only", "either") and token is not sentence.tokens[-1]
        is_aside = token.is_a("left_out") and not token.word.startswith("but")
        is_denied = token.is_a("negated") and not is_aside
        is_in_all = token.is_a("every") and not sentence.has(*ENDS, "amount", "measure")
        if is_quantified or is_denied or is_in_all or token.is_a("joined"):
            reason = "That is about all of a group's rows at once, and a filter tests each alone."
            raise Unread([token], reason)


def about_statistics_of_labels(sentence: Sentence) -> None:
    for found in sentence.matches("(median|std|mean) category | (median|std) flag"):
        if found.after.is_a("edge", "by", "each") and not sentence.has("entity", "amount"):
            raise Unread(found.tokens, f"{found['column'].column} holds no amounts.")


def about_the_verb(sentence: Sentence) -> None:
    """No total says whether promotions work, or estimates anything."""
    if found := sentence.find("(condition|column) (change|growth) .amount"):
        raise Unread(found.tokens[1:2], "It cannot tell whether one thing changes another.")
    if not sentence.tokens:
        return
    first, about_time = sentence.tokens[0], ("trend", "moving", "growth", "change", "on_previous")
    is_yes_or_no = first.word in _AUXILIARIES and not sentence.find("verb .'there' | request")
    if is_yes_or_no and not sentence.has("compared", "differ", *about_time):
        raise Unread([first], "Say which figure would answer that.")
    if (found := sentence.find("'estimate'|'detect'")) and not sentence.has("measure"):
        raise Unread(found.tokens, "Name a statistic, such as the mean, or say “predict”.")


def about_nesting(sentence: Sentence, subjects: list[Token], tokens: list[Token]) -> None:
    """As in "the mean revenue of the top 10 customers", which takes one query after another."""
    ends = sentence.all(*ENDS)
    if not ends:
        return
    end, first = ends[0], tokens[0]
    lead = {token.word for token in sentence.lead(end)}
    is_of_the_ranked = first.start < end.start and lead & {"of", "for", "from", "among", "to", "in"}
    is_plain = first.is_a("unsaid") and len(tokens) == 1 and not sentence.has("group", "selling")
    is_of_a_winner = subjects and first.start < subjects[0].start and "with" in lead
    if (is_of_the_ranked and not is_plain) or is_of_a_winner:
        raise Unread([end], "That ranks first and then computes: ask for each in turn.")
    if sentence.has("comparative") or (
        sentence.tokens[0].word in ("where", "when") and not subjects and not sentence.has("group")
    ):
        raise Unread([end], "Name the column to compare by, such as “which region”.")
    if end.is_a("latest", "earliest"):
        raise Unread([end], "Only rows can be ranked by time.")
    if not subjects and end.is_a("max", "min") and not sentence.find("(max|min) (measure|'first')"):
        raise Unread([end], "Say what to rank by that.")


def about_stocks(sentence: Sentence, spec: Query) -> None:
    """A population that is listed for each year would be counted many times."""
    table = sentence.table
    clocks = {name for name, each in table.columns.items() if meanings.is_year(each)}
    clocks |= {*table.named("datetime")}
    fixed = {each.column for each in spec.where if each.op == "=="}
    fixed |= {each.column for each in [*spec.by, *spec.within, *filter(None, [spec.across])]}
    for measure in spec.measures if clocks and not clocks & fixed else ():
        if measure.aggregate == "sum" and meanings.is_stock(measure.column or ""):
            raise Unread([], f"{measure.column} does not add up over time: say for when.")


def about_the_list(sentence: Sentence, tokens: list[Token]) -> None:
    """In "the number of orders with revenue", the second is no measure but something unread."""
    for first, second in pairwise(tokens):
        between = sentence.between(first, second)
        is_listed = any(each.is_a("and", "comma", "versus", "rank", "by") for each in between)
        if not is_listed and first.value.fields != second.value.fields:
            raise Unread([first, second], "It is not plain how these go together.")


def settle_conditions(sentence: Sentence, tokens: list[Token]) -> None:
    """Of several measures, a condition may belong to one alone."""
    if len({(token.start, token.end) for token in tokens}) < 2:
        return
    shares: list[list[Token]] = [[]]
    for token in sentence.tokens:
        is_whole = any(each in tokens for each in shares[-1])
        if token.is_a("and", "comma", "versus") and is_whole and len(shares) < len(tokens):
            shares.append([])
        elif token in tokens or (token.is_a("condition") and not token.is_a("left_out")):
            shares[-1].append(token)
    each_has_some = len(shares) == len(tokens) and all(len(share) > 1 for share in shares)
    if each_has_some and len({len(share) for share in shares}) == 1:
        owned = [[token for token in share if token not in tokens] for share in shares]
    else:
        owned = [
            [],
            *([t for t in token.value.own if t in sentence.tokens] for token in tokens[1:]),
        ]
    for token, own in zip(tokens, owned, strict=True):
        fields = token.value.fields
        if own and fields.get("show"):
            raise Unread(own, "It is not plain whether that is of the whole or of the part.")
        fields["where"] = [*fields.get("where", []), *filters.conditions(own)]
        sentence.drop(*own)
    inside = [each for each in sentence.between(tokens[0], tokens[-1]) if each.is_a("condition")]
    after = sentence.after(tokens[-1])
    is_attached = after.is_a("flagged") and not any(
        t.word in ("for", "among") for t in sentence.lead(after)
    )
    if doubtful := inside or [after] * is_attached:
        raise Unread(doubtful, "It is not plain which of the figures that is for.")
