"""What a decision rests on: a capacity, costs or a threshold. Checked, and put in words."""

from nbpilot_protocols.profile import ColumnProfile
from nbpilot_protocols.specs import Predict
from nbpilot_server.analyses.wording import listing
from nbpilot_server.errors import Unanswerable

_COSTS = {"miss_cost": "a miss", "action_cost": "acting", "false_alarm_cost": "a false alarm"}

NONE = dict.fromkeys(["capacity", "threshold", *_COSTS])
"""They are about one target, and go when it changes."""


def check(spec: Predict, target: ColumnProfile) -> None:
    """Of a spec whose task is settled."""
    has_costs = any(getattr(spec, field) for field in _COSTS)
    is_amount = spec.task == "regression"
    if (has_costs or spec.threshold) and (is_amount or target.distinct != 2):
        held = "is an amount" if is_amount else f"has {target.distinct:,} classes"
        raise Unanswerable(
            f"{'Costs need' if has_costs else 'A threshold needs'} a target with two classes, but "
            f"{target.name!r} {held}. Add a column that says yes or no, and predict that."
        )
    if spec.capacity and not is_amount and target.distinct != 2:
        raise Unanswerable(
            f"A capacity needs one order of the rows, but {target.name!r} has {target.distinct:,} "
            "classes. Add a column that says whether a row is of the class to act on."
        )
    if spec.capacity and spec.capacity > 1 and spec.capacity % 1:
        raise Unanswerable(
            f"A capacity of {spec.capacity:g} is neither a count of rows nor a share below 1."
        )
    if has_costs and not (spec.miss_cost and (spec.action_cost or spec.false_alarm_cost)):
        raise Unanswerable(
            "One cost alone settles nothing. Say what a miss costs and what acting (or a false "
            'alarm) costs, as in "a miss costs 500 and a call costs 20".'
        )
    if spec.miss_cost and (spec.action_cost or 0) >= spec.miss_cost:
        raise Unanswerable(
            f"Acting costs {figure(spec.action_cost or 0)} and a miss only "
            f"{figure(spec.miss_cost)}, so it would not pay to act on any row, however certain."
        )


def is_stated(spec: Predict) -> bool:
    return bool(spec.capacity or spec.miss_cost or spec.threshold)


def break_even(spec: Predict) -> float | None:
    """The probability p at which acting costs as much as not: action + (1 - p) alarm = p miss."""
    action, alarm = spec.action_cost or 0, spec.false_alarm_cost or 0
    return (action + alarm) / (spec.miss_cost + alarm) if spec.miss_cost else None


def least(spec: Predict) -> float | None:
    """The probability below which no row is acted on, whatever the capacity."""
    return spec.threshold or break_even(spec)


def describe(spec: Predict) -> str:
    parts = [
        spec.capacity and f"acting on the top {capacity(spec)}",
        spec.threshold and f"with a threshold of {spec.threshold:g}",
        costs(spec) and f"where {costs(spec)}",
    ]
    return ", ".join(map(str, filter(None, parts)))


def capacity(spec: Predict) -> str:
    assert spec.capacity
    return f"{100 * spec.capacity:g}%" if spec.capacity < 1 else figure(spec.capacity)


def costs(spec: Predict) -> str:
    stated = {thing: getattr(spec, field) for field, thing in _COSTS.items()}
    return listing(f"{thing} costs {figure(cost)}" for thing, cost in stated.items() if cost)


def figure(number: float) -> str:
    return f"{number:,.12g}"
