"""Reads a sentence as a cohort analysis: whose rows, in which periods, worth how much."""

from typing import Any

from nbpilot_protocols.specs import Cohorts
from nbpilot_server.analyses import transactions
from nbpilot_server.language import parts, times
from nbpilot_server.language.sentence import Sentence, Unread
from nbpilot_server.language.vocabulary import PERIODS, phrases

_MOST_KINDS = 12
_DEEDS = (
    r"purchase|order|visit|transaction|payment|invoice|ticket|admission|activity|seen|bought"
    r"|ordered|active"
)
_JARGON = {
    "cohorts": phrases(
        r"(?:(?:by|per) )?(?<!the )(?<!this )(?<!our )(?:acquisition )?cohort"
        r"|(?:acquisition )?cohorts|cohort (?:analysis|table|chart|retention)"
        r"|retention (?:curves?|table|triangle|heat ?map|matrix|analysis|chart)",
        "留存|同期群",
    ),
    "retention": phrases(r"retention(?: rates?)?|retained"),
    "returning": phrases(
        r"(?:keep |kept )?(?:com(?:e|es|ing)|came) back"
        r"|(?:buy|order|purchase|visit)(?:s|ing)? again"
        r"|stick(?:s|ing)? around"
        r"|repeat (?:purchases?|orders?|customers|buyers|business)(?: rates?)?"
        r"|(?:still|stay|remain) (?:active|buying|ordering)|return(?= in later)"
    ),
    "first": phrases(rf"(?:after )?(?:their |the )?first (?:{_DEEDS})|acquisition"),
    "lifetime_value": phrases(r"c?ltv|clv|lifetime value"),
    "as_value": phrases(r"as the (?:value|amount|date|id|entity)"),
    "soft": phrases(
        rf"(?:each |the )?(?:later|subsequent|following) (?:{PERIODS})s?|analysis|curves?"
        r"|over (?:time|(?:its|their) lifetimes?)|heat ?map|triangle|matrix|track(?:ing)?|summing"
        r"|adding up"
    ),
}
_ROUTINE = (*_JARGON.keys() - {"soft"}, "count", "share", "using")


def mark(sentence: Sentence) -> bool:
    sentence.mark(_JARGON)
    is_of_each = sentence.has("predict") or sentence.find("'which'")
    return sentence.has("cohorts") or (sentence.has("retention", "returning") and not is_of_each)


def read(sentence: Sentence) -> list[Cohorts]:
    fields = _settings(sentence)
    sentence.skip("'entity'|'put'|breakdown|'date'")
    entity = parts.column(sentence, f"{parts.GROUPING}? entity")
    entity = entity or _whose(sentence)
    if sentence.has("lifetime_value") and not (
        fields.get("value") or transactions.amount(sentence.table)
    ):
        raise Unread(sentence.all("lifetime_value"), "Name the column that holds each row's value.")
    sentence.take(*_ROUTINE, "much", "cumulative", "by", "each", "earliest")
    return [Cohorts(entity=entity, where=parts.where(sentence), **fields)]


def amend(sentence: Sentence, spec: Cohorts) -> Cohorts | None:
    """ "By quarter instead", "use profit as the value"."""
    is_another = sentence.has("cohorts", "retention") and sentence.has("column", "condition")
    if is_another or (sentence.has("amount") and not sentence.find("as_value|'instead'|'about'")):
        return None
    changes = _settings(sentence)
    sentence.take("same", *_ROUTINE * sentence.has("returning"), "using", "as_value", "cohorts")
    return spec.replace(**changes)


def _whose(sentence: Sentence) -> str | None:
    """A column of many values can be followed. One of a few would be a split, which is not made."""
    said = [found["column"] for found in sentence.cut(f"{parts.GROUPING}? (category|identifier)")]
    name = parts.only(said)
    if name and sentence.table.columns[name].distinct <= _MOST_KINDS:
        raise Unread(
            said, f"Cohorts go by first period, and are not split by {name}: filter on it."
        )
    return name


def _settings(sentence: Sentence) -> dict[str, Any]:
    parts.read_nouns(sentence)
    lengths = [
        found.all("period", "on_previous")[0]
        for found in sentence.cut(f"{parts.GROUPING}? (period|on_previous)")
    ]
    if len(periods := set(map(times.period_of, lengths))) > 1:
        raise Unread(lengths, "Name one length of period.")
    dates = [found["column"] for found in sentence.cut(f"{parts.GROUPING}? date")]
    starts = [token for token in dates if transactions.is_beginning(token.column)]
    return parts.given(
        interval=next(iter(periods), None),
        start=parts.only(starts),
        time=parts.only([token for token in dates if token not in starts]),
        value=parts.column(sentence, "sum? amount"),
    )
