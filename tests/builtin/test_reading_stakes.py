"""Capacities, costs and thresholds in words, and where they make no sense."""

import pytest

from corpus import scoring
from nbpilot_protocols.specs import Predict
from nbpilot_server.analyses import registry
from nbpilot_server.engines.builtin.reading import read_message
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import Table

COSTS = {"miss_cost": 500, "action_cost": 20}


def resolved(target="Churned", **fields):
    table = Table([scoring.profile("subscriptions")])
    return registry.resolve(Predict(target=target, **fields), table), table


def test_every_wording_is_read_and_every_near_miss_is_stopped():
    cases = scoring.problems(scoring.HERE / "topics" / "decisions.jsonl")
    verdicts = {case["problem"]: scoring.verdict(case) for case in cases}
    assert not {said: v for said, v in verdicts.items() if v[0] not in ("read", "stopped")}


@pytest.mark.parametrize(
    ("before", "message", "after"),
    [
        ({}, "We can call 200 customers", {"capacity": 200}),
        ({"capacity": 200}, "Use the top 5% instead", {"capacity": 0.05}),
        ({"capacity": 200}, "What if we can call 300?", {"capacity": 300}),
        (COSTS, "A call costs 50", COSTS | {"action_cost": 50}),
        (COSTS, "We can only call 100", COSTS | {"capacity": 100}),
        (COSTS, "Ignore the costs and set the threshold to 0.3", {"threshold": 0.3}),
        ({"capacity": 200, **COSTS}, "No capacity limit", COSTS),
    ],
)
def test_a_follow_up_changes_the_stakes(before, message, after):
    spec, table = resolved(**before)
    read = read_message(message, [spec], table)
    assert (read.changes, read.reading.specs) == (0, [resolved(**after)[0]])


def test_stakes_go_with_their_target_and_a_ranking_by_a_column_is_a_query():
    spec, table = resolved(**COSTS)
    [other] = read_message("Predict Age instead", [spec], table).reading.specs
    [query] = read_message("Show the top 10 customers by TotalCharges", [spec], table).reading.specs
    assert (other.miss_cost, query.kind) == (None, "query")


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        (
            {"target": "Age", **COSTS},
            "Costs need a target with two classes, but 'Age' is an amount",
        ),
        ({"target": "Plan", "threshold": 0.3}, "'Plan' has 3 classes"),
        ({"target": "Plan", "capacity": 10}, "needs one order of the rows"),
        ({"capacity": 2.5}, "neither a count of rows nor a share"),
        ({"miss_cost": 500}, "One cost alone"),
        ({"miss_cost": 5, "action_cost": 20}, "would not pay to act on any row"),
    ],
)
def test_stakes_that_make_no_sense_are_refused(fields, reason):
    with pytest.raises(Unanswerable, match=reason):
        resolved(**fields)
