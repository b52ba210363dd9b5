"""Reads a sentence as a query: its groups, then its measures, then what is ranked."""

from typing import Any

from nbpilot_protocols.specs import Group, Measure, Query
from nbpilot_server.analyses.query.read import (
    counts,
    doubts,
    groups,
    listing,
    measures,
    ranking,
    ratios,
    shares,
    summary,
)
from nbpilot_server.language import filters
from nbpilot_server.language.sentence import Sentence


def read(sentence: Sentence) -> list[Query]:
    doubts.about_statistics_of_labels(sentence)
    limit = _rewrite(sentence)
    ranked = ranking.read(sentence, limit)
    doubts.about_the_verb(sentence)
    doubts.about_whole_groups(sentence, ranked)
    if listing.is_asked_for(sentence, ranked):
        return [listing.read(sentence, ranked)]
    return summary.read(sentence, ranked)


def amend(sentence: Sentence, spec: Query) -> Query | None:
    """Such as "by month instead", "use the median", "only the top 5" or "what about cost?"."""
    is_swap = bool(sentence.find("'instead' | 'rather' | 'about' | same"))
    is_told = is_swap or bool(sentence.find("'add' | 'use'"))
    is_more = bool(sentence.take("also"))
    limit = _rewrite(sentence)
    if sentence.has("measure", "amount") and not is_told:
        return None
    changes: dict[str, Any] = {"limit": limit or spec.limit}
    if spec.measures and (new := _other_measures(sentence, spec.measures[0])):
        changes["measures"] = [*spec.measures * is_more, *new]
    if spec.measures and (by := [token.value for token in sentence.take("group")]):
        is_outer = bool(spec.limit) and not is_swap
        changes |= {"within": by} if is_outer else {"by": [*spec.by * is_more, *by], "across": None}
    if limit:  # "only the top 5 regions"
        sentence.drop(*(t for t in sentence.all("category") if Group(column=t.column) in spec.by))
    ranked = spec.measures[0].column if spec.measures else spec.sort
    changes["order"] = ranking.order(sentence, ranked or "") or spec.order
    sentence.take("breakdown", "same", "by")
    return Query.model_validate(dict(spec) | changes)


def _rewrite(sentence: Sentence) -> int | None:
    ratios.read_arithmetic(sentence)
    limit = ranking.read_limit(sentence)
    filters.read_presence(sentence)
    groups.read(sentence)
    counts.read_rates(sentence)
    filters.read_flags(sentence)
    counts.read(sentence)
    measures.read(sentence)
    ratios.read_quotients(sentence)
    shares.read(sentence)
    return limit


def _other_measures(sentence: Sentence, old: Measure) -> list[Measure]:
    new = [token.value.measure() for token in sentence.take("measure")]
    is_plain = old.column and not (old.per or old.combine or old.aggregate == "distinct")
    for amount in sentence.take("amount"):
        if is_plain and (old.show or old.aggregate not in ("sum", "mean")):
            new.append(old.replace(column=amount.column))
        else:
            new += [draft.measure() for draft in measures.unsaid(sentence, amount)]
    for name in ("sum", "mean", "median", "std") if is_plain else ():
        if sentence.take(name):
            new.append(old.replace(aggregate=name, quantile=None, weight=None))
    return new
