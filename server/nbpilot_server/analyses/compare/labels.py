"""What a column's labels mean: which one a user has in mind, and whether they have an order."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from nbpilot_protocols.profile import ColumnProfile
from nbpilot_protocols.specs import Condition
from nbpilot_server import roles
from nbpilot_server.table import labels

_OPPOSITES = [
    *[(f"dis{word}", word) for word in ("agree", "satisfied", "approve", "like")],
    *[(f"un{word}", word) for word in ("likely", "happy", "satisfied", "important", "favorable")],
    *[("oppose", "support"), ("oppose", "favor"), ("negative", "positive"), ("worse", "better")],
    *[("difficult", "easy"), ("hard", "easy"), ("bad", "good"), ("poor", "good"), ("low", "high")],
]
_DEGREES = {"slightly": 1, "somewhat": 2, "fairly": 2, "moderately": 2, "mostly": 2, "": 3}
_DEGREES |= {"very": 4, "much": 4, "strongly": 4, "extremely": 5, "completely": 5, "totally": 5}
_MIDDLE = re.compile(
    r"neither.*|neutral|undecided|(?:about the )?same|no change|unchanged|average|fair|ok(?:ay)?"
    r"|medium|med|mid|middle|moderate"
)
_LADDERS = [
    "never|rarely|seldom|occasionally|sometimes|often|frequently|usually|very often|always",
    "never|yearly|monthly|weekly|daily",
    "terrible|very poor|very bad|poor|bad|fair|average|ok|good|very good|great|excellent",
    "none|absent|minimal|slight|mild|some|moderate|marked|severe|very severe|extreme",
    "none|low|medium|moderate|high|very high|critical",
    "small|medium|large",
    "not at all|a little|slightly|somewhat|moderately|quite a bit|a lot|very|very much|extremely",
    "not at all|not|not very|not too|slightly|somewhat|moderately|fairly|pretty||very|extremely",
]
_NO_ANSWER = re.compile(
    r"don.?t know|do not know|dk|not sure|unsure|no (?:opinion|answer)|not applicable|n/?a"
    r"|refused|prefer not to (?:say|answer)|unknown"
)


def folded(label: object) -> str:
    return " ".join(re.sub(r"[_.]", " ", str(label)).casefold().split())


def same(label: object, wanted: object) -> bool:
    """Whether a user who types `wanted` may mean the label."""
    try:
        return float(str(label)) == float(str(wanted))
    except ValueError:
        is_truth = roles.truth(label) is not None and roles.truth(label) == roles.truth(wanted)
        return is_truth or folded(label) == folded(wanted)


def find(wanted: object, known: Iterable[Any]) -> Any:
    """The label that is meant, or None."""
    alike = [label for label in known if same(label, wanted)]
    return next((label for label in alike if str(label) == str(wanted)), next(iter(alike), None))


def remaining(column: ColumnProfile, where: Sequence[Condition] = ()) -> list[Any]:
    """The listed labels that `where` does not rule out, commonest first."""
    found = labels(column)
    for each in where:
        if each.column == column.name and each.op in ("==", "in", "!=", "not_in"):
            found = [
                label for label in found if (label in each.values) == (each.op in ("==", "in"))
            ]
    return found


def is_no_answer(label: object) -> bool:
    return bool(_NO_ANSWER.fullmatch(folded(label)))


def negates(label: object, other: object) -> bool:
    """As "not cured" does "cured"."""
    return folded(label) in [prefix + folded(other) for prefix in ("no ", "not ", "non-", "un")]


def arranged(known: Sequence[Any]) -> list[Any]:
    """In their own order, or else as a person sorts them, with "grade 9" before "grade 10"."""

    def key(label: Any) -> tuple[list[str], str]:
        parts = re.split(r"(\d+)", str(label).casefold())
        return [part.zfill(20) if part.isdigit() else part for part in parts], str(label)

    return in_order(known) or sorted(known, key=key)


def usual_control(groups: Sequence[Any]) -> Any:
    """The one that stands for no treatment, or else the first."""
    if (control := roles.control_value(groups)) is not None:
        return control
    negative = (each for each in groups if any(negates(each, other) for other in groups))
    return next(negative, arranged(groups)[0])


def in_order(known: Sequence[Any]) -> list[Any] | None:
    """From the lowest to the highest, if the words or their leading numbers have an order."""
    words = [folded(label) for label in known]
    readings = [[_leading_number(str(label)) for label in known]]
    readings += [[_degree(word, *ends) for word in words] for ends in _OPPOSITES]
    for ladder in (each.split("|") for each in _LADDERS):
        for said in (words, _without_last_word(words)):
            readings.append([ladder.index(word) if word in ladder else None for word in said])
    for ranks in readings:
        if None not in ranks and len(set(ranks)) == len(known):
            return [label for _, label in sorted(zip(ranks, known, strict=True))]
    return None


def _leading_number(label: str) -> float | None:
    found = re.match(r"(-?\d+(?:\.\d+)?(?:e[-+]\d+)?)(?:$|[\s=:)+-]|\.\s)", label)
    return float(found[1]) if found else None


def _degree(words: str, low: str, high: str) -> float | None:
    if _MIDDLE.fullmatch(words):
        return 0
    for end, sign in ((low, -1), (high, 1)):
        if end in (parts := words.split()):
            degree = _DEGREES.get(" ".join(part for part in parts if part != end))
            return degree and sign * degree
    return None


def _without_last_word(answers: Sequence[str]) -> list[str]:
    """ "not", "" and "very" for "not useful", "useful" and "very useful"."""
    parts = [answer.rpartition(" ") for answer in answers]
    return [part[0] for part in parts] if len({part[2] for part in parts}) == 1 else list(answers)
