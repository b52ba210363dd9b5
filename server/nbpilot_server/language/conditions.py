"""Makes `condition` tokens."""

from typing import Any

from nbpilot_protocols.specs import Condition, Op
from nbpilot_server import roles
from nbpilot_server.language.sentence import Match
from nbpilot_server.language.tokens import Token
from nbpilot_server.table import labels


def become(found: Match, column: str, op: Op, value: Any = None, *also: str) -> Token:
    condition = Condition(column=column, op=op, value=value)
    return found.become("condition", *also, value=condition, column=column)


def one_of(found: Match, column: str, values: list[Any], *also: str) -> Token:
    values = list(dict.fromkeys(values))
    if len(values) == 1:
        return become(found, column, "==", values[0], *also)
    return become(found, column, "in", values, *also)


def flag(found: Match, holds: bool) -> Token:
    column = found.sentence.column(found["flag"])
    [label] = [each for each in labels(column) if roles.truth(each) == holds]
    return become(found, column.name, "==", label, "flagged")
