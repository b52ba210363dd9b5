"""Which values of a column mean that the event happened."""

import re
from typing import Any

from nbpilot_protocols.profile import ColumnProfile
from nbpilot_server import roles
from nbpilot_server.errors import Unanswerable, Undecided
from nbpilot_server.language.words import words
from nbpilot_server.table import holds_numbers

MOST_STATUSES = 12
FAR_YEAR = 2099
"""An end from this year on, such as 9999-12-31, stands for "not yet"."""

HAPPENED = frozenset(
    """dead died death deceased killed churn churned cancelled canceled failed failure fail broken
    relapse relapsed recurrence recurred progressed progression event closed resolved left exited
    terminated resigned quit inactive default defaulted lapsed expired ended unsubscribed attrition
    attrited uncensored observed 死亡 流失""".split()  # noqa: SIM905
)
NOT_YET = frozenset(
    """censored alive living survived survivor active ongoing open current retained stayed employed
    subscribed pending working running still none 存活 删失""".split()  # noqa: SIM905
)
_NEGATIONS = frozenset(["no", "not", "non", "never", "free", "without"])
_DOUBTFUL = re.compile(r"\w*cens(?:or(?:ing|ship|s)?)?|cnsr|cen|surviv(?:al|e|es)|surv|retention")


def words_of(name: object) -> list[str]:
    return [word.text.casefold() for word in words(str(name))]


def meaning(label: object) -> bool | None:
    """True for "churned", False for "active" and "no relapse", None if the words do not tell."""
    said = set(words_of(label)) | {str(label)}
    senses = {word in HAPPENED for word in said & (HAPPENED | NOT_YET)}
    if "censored" in said and not said & _NEGATIONS:
        return False
    return senses.pop() != bool(said & _NEGATIONS) if len(senses) == 1 else None


def as_number(value: Any) -> Any:
    """So that "yes" finds the 1 in a column of numbers."""
    truth = roles.truth(value)
    return value if truth is None else int(truth)


def is_status(column: ColumnProfile) -> bool:
    is_code = column.whole or not holds_numbers(column)
    return column.kind != "datetime" and bool(is_code) and 0 < column.distinct <= MOST_STATUSES


def is_named_as_event(name: str) -> bool:
    said = words_of(name)
    is_plain = any(word in ("status", "stat", "fustat", "delta", "outcome") for word in said)
    is_other = {"marital", "smoking", "performance", "employment", "insurance"}.intersection(said)
    return (is_plain and not is_other) or meaning(name) is not None or _is_doubtful(name)


def event_value(column: ColumnProfile) -> Any:
    """Raises `Undecided` unless the values, and the column's name, leave no doubt."""
    name, values = column.name, list(dict(column.counts or []))
    if not is_status(column):
        raise Unanswerable(
            f"{name!r} has {column.distinct:,} different values, so it does not say whether an "
            "event happened. `event` takes a column such as 0 and 1, or active and churned."
        )
    senses = [roles.truth(value) for value in values]
    if None not in senses:
        if _is_doubtful(name):
            raise _question(column)
        senses = [sense != (meaning(name) is False) for sense in senses]
    else:
        senses = [meaning(value) for value in values]
    if senses.count(None) == len(values) - 1 == 1 and "censored" in words_of(values):
        senses = [sense is None for sense in senses]
    if None in senses or senses.count(True) > 1:
        raise _question(column)
    if True not in senses:
        held = " and ".join(map(repr, values))
        raise Unanswerable(f"There are no events to time: {name!r} holds only {held}.")
    return values[senses.index(True)]


def _is_doubtful(name: str) -> bool:
    return any(
        _DOUBTFUL.fullmatch(word) and not word.startswith("licens") for word in words_of(name)
    )


def _question(column: ColumnProfile) -> Undecided:
    counts = dict(column.counts or [])
    known = {str(value).removesuffix(".0"): value for value in sorted(counts, key=str)}
    folded = {text.casefold(): value for text, value in known.items()} | known

    def settle(answer: str) -> dict[str, Any] | None:
        for parts in [answer], re.split(r"\s*,\s*(?:(?:and|or)\s+)?|\s+(?:and|or)\s+", answer):
            found = [folded.get(part, folded.get(part.casefold())) for part in parts]
            if None not in found:
                return {"event_value": found if len(found) > 1 else found[0]}
        return None

    held = ", ".join(f"{text} ({counts[value]:,} rows)" for text, value in known.items())
    several = ", or several with commas" * (len(known) > 2)
    return Undecided(
        f"Which value of {column.name!r} means that the event happened? It holds {held}. Type "
        f"the value{several}. The other rows count as not having had it yet.",
        list(known),
        settle,
    )
