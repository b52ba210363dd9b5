"""Reads a sentence as an exploration: of the table, of a column, or of how two go together."""

from typing import get_args

from nbpilot_protocols.specs import Explore, Topic
from nbpilot_server.language import filters, meanings, times
from nbpilot_server.language.sentence import Sentence, Unread
from nbpilot_server.language.tokens import Token

_TOPICS: tuple[Topic, ...] = get_args(Topic)
_OF_THE_TABLE = ("missing", "outliers", "segments", "columns")
_OF_A_QUERY = (
    *("count", "sum", "mean", "median", "std", "share", "rate", "percentile", "top", "bottom"),
    *("growth", "on_previous", "cumulative", "period", "part", "crosstab", "much", "ratio"),
)
_COLUMNS = "column ((comma|and|or)* column)*"


def read(sentence: Sentence) -> list[Explore] | None:
    for found in sentence.matches("count .amount") if sentence.has("differ", "relation") else ():
        sentence.drop(found["count"])  # "does the number of calls differ" is about each row's
    if not _is_ours(sentence):
        return None
    exclude = _excluded(sentence)
    for found in sentence.matches("'one' category 'another'"):
        found.replace(found["category"])
    for found in sentence.matches("flag .rate | (rows|entity) .column"):
        found.replace(
            *[token for token in found.all("column") if not token.is_a("entity")] or found.tokens
        )
    is_in_time = sentence.has("trend", "moving", "change")
    compared = [token.value.column for token in sentence.all("compared") if not token.is_a("time")]
    said = [token for token in sentence.all("column") if not _selects(sentence, token)]
    sentence.drop(*said)
    columns = list(dict.fromkeys([*(token.column for token in said), *compared]))
    topics = [topic for topic in _TOPICS if sentence.has(topic)]
    focus: list[str] = []
    is_paired = sentence.has("relation", "differ", "versus", "by", "per", "each")
    if is_in_time and columns and not sentence.has(*_OF_THE_TABLE):
        clock = (
            []
            if any(t.is_a("date", "year") for t in said)
            else [times.clock(sentence, sentence.all("trend", "moving", "change")[0])]
        )
        is_of_several = sum(token.is_a("amount") for token in said) > 1
        columns, topics = [columns[0], *clock, *columns[1:]], ["trend"] if is_of_several else []
        sentence.take("moving", "change", "by", "per", "each")
    elif len(columns) == 1 and is_paired:
        if not sentence.has("relation") or sentence.has("by", "per", "each"):
            sentence.take("differ", "versus", "by", "per", "each", "explore", *_TOPICS)
            sentence.finish()
            raise Unread(said, "Name the other column too.")
        columns, focus, topics = [], columns, []
    elif columns and not sentence.has(*_OF_THE_TABLE):
        is_each = sentence.has("distribution") and not is_paired
        topics = [] if len(columns) <= 2 or not is_paired else topics
        if is_each and len(columns) > 1:
            return _finished(sentence, [Explore(columns=[name]) for name in columns])
        if len(columns) == 2 and not is_paired:
            topics = ["distribution", "relation"]
    if not sentence.has(*_OF_THE_TABLE):
        sentence.take("differ", "versus", "by", "per", "each", "between")
    if sentence.has("relation") and not focus:
        sentence.take("crosstab")
    if sentence.has(*_OF_THE_TABLE) and not columns:
        sentence.take("count", "much", "share", "each", "by", "per")
    spec = Explore(columns=columns, exclude=exclude, focus=focus, topics=topics)
    return _finished(sentence, [spec])


def amend(sentence: Sentence, spec: Explore) -> Explore | None:
    """ "Leave out age", "keep age"."""
    exclude = [*spec.exclude, *_excluded(sentence)]
    for found in sentence.matches(f"keep {_COLUMNS}"):
        exclude = [name for name in exclude if name not in [t.column for t in found.all("column")]]
        sentence.drop(*found.tokens)
    sentence.take("same")
    if spec.columns and exclude != spec.exclude:
        columns = [name for name in spec.columns if name not in exclude]
        return spec.replace(columns=columns) if columns and columns != spec.columns else None
    return spec.replace(exclude=list(dict.fromkeys(exclude)))


def _is_ours(sentence: Sentence) -> bool:
    """What names a statistic, or adds up an amount by group or over time, is a query."""
    if sentence.has(*_OF_THE_TABLE, "relation"):
        return True
    amounts = sentence.all("amount")
    adds_up = any(meanings.adds_up(sentence.column(token)) for token in amounts)
    is_grouped = sentence.has("by", "per", "each", "compared")
    is_a_rate = sentence.has("differ") and sentence.find("flag .rate")
    if (sentence.has(*_OF_A_QUERY, "max", "min") and not is_a_rate) or (
        sentence.has("rows") and is_grouped and not amounts
    ):
        return False
    if sentence.has("trend", "moving"):
        is_counted = sentence.has("rows", "event", "condition", "flag") and not amounts
        return not (adds_up or is_counted)
    if sentence.has("differ"):
        return True
    if sentence.has("versus"):
        return (len(amounts) == 2 and not is_grouped) or (
            len(amounts) == 1 and not adds_up and not sentence.has("time")
        )
    if sentence.has("distribution"):
        return not (adds_up and is_grouped)
    return sentence.has("explore") and not (is_grouped and (adds_up or not amounts))


def _excluded(sentence: Sentence) -> list[str]:
    names = []
    for found in sentence.matches(f"(without|all but) {_COLUMNS}"):
        names += [token.column for token in found.all("column")]
        sentence.drop(*found.tokens)
    return names


def _selects(sentence: Sentence, token: Token) -> bool:
    """As "smokers" does in "the distribution of age among smokers"."""
    lead = {each.word for each in sentence.lead(token)}
    is_negated = sentence.before(token).is_a("not", "dash")
    is_a_kind = lead & {"for", "among", "who", "that"} or sentence.after(token).is_a(
        "rows", "entity"
    )
    return (token.is_a("flag") and bool(is_negated or is_a_kind)) or (
        token.is_a("entity") and bool(lead & {"for", "among", "of"})
    )


def _finished(sentence: Sentence, specs: list[Explore]) -> list[Explore]:
    sentence.take("explore", "degree", *_TOPICS)
    sentence.take("" if sentence.has("label", "condition", "flag") else "or")
    if specs[0].focus or not specs[0].columns:
        sentence.take("max")  # "most strongly related"
    sentence.drop(*[token for token in sentence.all("entity") if _selects(sentence, token)])
    filters.read_flags(sentence)
    where = filters.conditions(sentence.take("condition"))
    sentence.finish()
    return [spec.replace(where=where) for spec in specs]
