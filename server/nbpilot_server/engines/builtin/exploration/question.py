"""Reads a problem that has no target. Each word is either understood or reported."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from nbpilot_server.engines.builtin.exploration import roles
from nbpilot_server.engines.builtin.exploration.ask import Ask
from nbpilot_server.engines.builtin.exploration.forms import NotRead, Sentence
from nbpilot_server.engines.builtin.exploration.tokens import Token, sentences
from nbpilot_server.engines.builtin.table import Table
from nbpilot_server.engines.builtin.target import Unanswerable

MOST_ASKS = 6

_TOPICS = ("missing", "outliers", "segments", "columns", "relation", "trend", "distribution")
_BEYOND = {
    "forecast": "it does not forecast",
    "join": "it only joins look-up tables whose key it finds by itself",
    "why": "it measures what goes together, and cannot tell why or what would happen",
}
_MOST_IGNORED_WORDS = 2


@dataclass
class Reading:
    asks: list[Ask] = field(default_factory=list)
    explores: bool = False
    """Whether an open look at the data was asked for."""
    topics: list[str] = field(default_factory=list)
    focus: list[str] = field(default_factory=list)
    ignored: list[str] = field(default_factory=list)
    """Words that played no part."""
    declined: list[str] = field(default_factory=list)
    """Why a part of an open request was not done."""
    asks_cause: bool = False


def read_question(text: str, table: Table, excluded: Sequence[str] = ()) -> Reading:
    """Raises `Unanswerable` rather than answer another question than the one asked."""
    reading = Reading()
    found = [_without_exclusions(tokens, excluded) for tokens in sentences(text, table)]
    is_open = any(token.role == "explore" for tokens in found for token in tokens)
    for tokens in found:
        try:
            _read(Sentence(tokens, table), text, reading)
        except NotRead as reason:
            if not is_open:
                raise _refusal(str(reason), table) from None
            reading.explores = True
            reading.declined.append(str(reason))
    if reading.ignored and not reading.asks and not reading.explores:
        raise _refusal(_unknown(reading.ignored), table)
    reading.asks = list(dict.fromkeys(reading.asks))
    if len(reading.asks) > MOST_ASKS:
        raise _refusal(f"it answers at most {MOST_ASKS} questions in one run", table)
    reading.explores |= not reading.asks
    return reading


def _read(sentence: Sentence, text: str, reading: Reading) -> None:
    tokens, is_open = sentence.tokens, sentence.has("explore")
    reading.focus += [name for name in sentence.columns if name not in reading.focus]
    for role, reason in _BEYOND.items():
        if sentence.has(role) and not (role == "join" and sentence.table.having("lookup")):
            raise NotRead(reason)
    if unread := _unread(tokens, is_strict=not is_open or bool(sentence.columns)):
        raise NotRead(_unknown([text[unread[0].start : unread[-1].end]]))
    unknown = [text[token.start : token.end] for token in tokens if token.role == "unknown"]
    is_topic = sentence.has("missing", "outliers", "segments", "columns")
    asks = [] if is_topic else sentence.asks()
    is_bare = all(token.role in ("column", "unknown", "filler", "within") for token in tokens)
    is_vague = is_bare or len(" ".join(unknown).split()) > _MOST_IGNORED_WORDS
    if unknown and not is_open and (is_vague if asks else sentence.columns or sentence.conditions):
        raise NotRead(_unknown(unknown))
    if not asks and sentence.conditions:
        raise NotRead("it applies a filter only to a statistic, comparison, relationship or trend")
    topics = [] if asks else [topic for topic in _TOPICS if sentence.has(topic)]
    reading.asks += asks
    reading.topics += topics
    reading.ignored += unknown
    reading.explores |= is_open or (bool(topics) and (is_topic or not unknown))
    reading.asks_cause |= sentence.has("cause")


def _unread(tokens: list[Token], is_strict: bool) -> list[Token]:
    """The first words that cannot be skipped, as they may filter, group or change a statistic."""
    words = [token for token in tokens if token.role != "filler"]
    edge = Token("edge", 0, 0)
    for before, token, after in zip([edge, *words], words, [*words[1:], edge], strict=False):
        if token.role == "or" and before.column != after.column and before.conditions:
            return [before, after if after is not edge else token]
        is_count = token.role == "number" and before.role in ("top", "bottom", "which")
        if token.role in ("unread", "without", "number") and not is_count and is_strict:
            return [token, after] if after.role in ("unknown", "number", "condition") else [token]
        if token.role == "unknown" and is_strict:
            if before.role in ("within", "by", "which", "share", "compare"):
                return [before, token]
            if before.role == "column" and words[words.index(before) - 1].role == "within":
                return [before, token]
            if after.role in ("mean", "median", "sum", "rate") and after.start == token.end + 1:
                return [token, after]
    return []


def _without_exclusions(tokens: list[Token], excluded: Sequence[str]) -> list[Token]:
    """Less each "without a or b", which the problem's reader has taken care of."""
    kept, is_listing = tokens[:1], False
    for before, token in pairwise(tokens):
        if token.role == "column" and token.column in excluded:
            words = [word for word in kept if word.role != "filler"]
            if words and words[-1].role == "without":
                kept, is_listing = kept[: kept.index(words[-1])], True
            if is_listing:
                continue
        is_listing &= token.role in ("filler", "or") and before.role != "without"
        kept.append(token)
    return kept


def _unknown(phrases: list[str]) -> str:
    quoted = ", ".join(f'"{phrase:.60}"' for phrase in phrases[:5])
    return f"it could not read {quoted} as a column, a value or something that it computes"


def _refusal(reason: str, table: Table) -> Unanswerable:
    return Unanswerable(
        f"The built-in engine cannot answer this question: {reason}. It reads questions such as "
        f'{"; ".join(examples(table))}, and filters such as "where COLUMN is VALUE" or "where '
        'COLUMN > NUMBER". For any other, use --engine claude, which needs ANTHROPIC_API_KEY.'
    )


def examples(table: Table) -> list[str]:
    """Questions that can be asked of this table."""
    times = roles.clocks(table)
    columns = [column for name, column in table.columns.items() if name not in times]
    columns.sort(key=lambda column: roles.is_amount(column) and roles.is_level(column, table.rows))
    amounts = [column.name for column in columns if roles.is_amount(column)]
    groups = [c.name for c in columns if c.kind in ("category", "boolean") and c.distinct > 1]
    questions = [
        *(f"what is the mean {amount}" for amount in amounts[:1]),
        *(f"{amount} by {group}" for amount in amounts[:1] for group in groups[:1]),
        *(f"how many rows per {group}" for group in groups[:1]),
        *(f"is {amounts[0]} related to {other}" for other in amounts[1:2]),
        *(f"{amount} over time" for amount in amounts[:1] if times),
        "explore the data",
    ]
    return [f'"{question}"' for question in questions]
