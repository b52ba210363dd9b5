"""Reads "what share of A are B": which conditions make the whole, and which the part."""

from nbpilot_server.analyses.query.read.counts import counted
from nbpilot_server.analyses.query.read.measures import Draft, statistic
from nbpilot_server.language import meanings
from nbpilot_server.language.sentence import Match, Sentence, Unread
from nbpilot_server.language.tokens import Token
from nbpilot_server.language.words import is_plural

_SETS_THE_SCENE = ("in", "for", "among", "amongst", "at", "during", "within")


def read(sentence: Sentence) -> None:
    if sentence.has("growth", "on_previous"):
        for found in sentence.matches("('in'|'as') share"):
            found.become("growth")
    for found in sentence.matches(
        "(amount|measure|rows) condition 'as' share (all|sum)*(?! (amount|rows))"
    ):
        is_ = found["share"].as_a("verb", "soft", start=found["condition"].start - 1)
        found.replace(found["share"], found.tokens[0], is_, found["condition"])
    for found in sentence.matches("(amount|rows) .share(?! 'of')"):  # "revenue share"
        found.replace(found["share"], found.tokens[0])
    for found in sentence.matches(
        "share (all|sum)* (condition dash?)* (amount|measure|category|rows)?"
    ):
        if found.tokens[-1].is_a("category") and not is_plural(found.tokens[-1].text):
            found.tokens.pop()  # "the share of each region"
        share, others = found["share"], sentence.all("measure", "amount")
        noun = next(iter(found.all("amount", "measure", "category", "rows")), None)
        part = _part(sentence, share)
        if not part and not sentence.has("group", "category", "key"):
            raise Unread([share], "Say which rows' share that is, or by what to group them.")
        where = [token.value for token in part]
        if noun or part or not others:
            draft = Draft(_whole(sentence, noun) | {"show": "share", "where": where})
            found.become("measure", "a_share", value=draft, keep="condition")
            sentence.drop(*part)
        else:
            _beside(found, others[0])


def _whole(sentence: Sentence, noun: Token | None) -> dict[str, object]:
    if noun is None:
        return {"aggregate": "count"}
    if noun.is_a("measure"):
        return dict(noun.value.fields)
    if noun.is_a("amount") and meanings.adds_up(sentence.column(noun)) is False:
        raise Unread([noun], f"{noun.column} does not add up, so it has no shares.")
    return statistic(noun.as_a("sum"), noun).fields if noun.is_a("amount") else counted(noun)


def _beside(found: Match, other: Token) -> None:
    """ "Revenue by region, with its share of the total"."""
    sentence, share = found.sentence, found["share"]
    draft = Draft(_whole(sentence, other) | {"show": "share"})
    is_instead = any(token.word in ("as", "in") for token in sentence.lead(share))
    found.replace(share.as_a("and"), share.as_a("measure", "a_share", value=draft))
    if is_instead:
        sentence.drop(other)


def _part(sentence: Sentence, share: Token) -> list[Token]:
    later = sentence.tokens[sentence.tokens.index(share) + 1 :]
    conditions = [t for t in later if t.is_a("condition") and not t.is_a("left_out", "compared")]
    before = sentence.before(share)
    while before.is_a("max", "min"):
        before = sentence.before(before)
    if not conditions and before.is_a("flagged") and sentence.before(before).is_a("category"):
        return [before]  # "which airline cancels the highest share"
    if before.is_a("named") and {each.word for each in sentence.lead(share)} <= {"s"}:
        return [before]  # "online share of revenue"
    verbs = [t for t in later if t.is_a("verb") and not _is_in_a_clause(sentence, t)]
    groups = [t for t in later if t.is_a("group") and not t.is_a("implied")]
    is_of_groups = any(
        verbs and t.start > verbs[0].start and not t.is_a("outer", "by_group", "per_group")
        for t in groups
    )
    is_grouped = sentence.has("group", "category", "key")
    if is_grouped or len(conditions) > 1:  # a period then sets the scene
        conditions = [t for t in conditions if not t.is_a("time") or t.value.part]
    said = [t for t in conditions if verbs and t.start > verbs[0].start]
    said = said or [t for t in conditions if t.is_a("flagged") and t.word.endswith("ed")][-1:]
    if is_of_groups and not said:
        return []
    if not said:
        scene = [t for t in conditions if _lead(sentence, t) & {*_SETS_THE_SCENE}]
        said = [t for t in conditions if t not in scene] or ([] if is_grouped else scene)
        if len(said) > 1:
            raise Unread(
                said, "Say which is the whole and which the part: “what share of A are B”."
            )
        return said
    part = said[:1]
    for token in said[1:]:
        if any(each.is_a("and") for each in sentence.between(part[-1], token)):
            part.append(token)
        elif not _lead(sentence, token) & {*_SETS_THE_SCENE}:
            raise Unread([token], "It is not plain whether that is of the whole or of the part.")
    return part


def _lead(sentence: Sentence, token: Token) -> set[str]:
    return {each.word for each in sentence.lead(token)}


def _is_in_a_clause(sentence: Sentence, verb: Token) -> bool:
    """As "are" is in "customers who are over 60"."""
    return bool(_lead(sentence, verb) & {"who", "that", "which", "whose", "where"})
