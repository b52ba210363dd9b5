"""A `Predict` spec against a table, with no kernel."""

import numpy as np
import pytest

from builtin.synthetic import amounts, described
from nbpilot_protocols.specs import Predict
from nbpilot_server.analyses import predict, registry
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import Table


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    rows = amounts(120).assign(
        stars=np.arange(120) % 5 + 1,
        left=np.arange(120) % 3 > 0,
        state=["good", "good", "good", "bad"] * 30,
        same=1,
    )
    return Table(described(tmp_path_factory.mktemp("table"), rows).files)


def resolved(table, **fields):
    spec = registry.resolve(Predict(**fields), table)
    assert registry.resolve(spec, table) == spec
    return spec


def only(column, op, value):
    return {"target": column, "where": [{"column": column, "op": op, "value": value}]}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({"target": "Y"}, ("regression", "rmse", None)),
        ({"target": "y", "metric": "mean absolute error"}, ("regression", "mae", None)),
        ({"target": "c"}, ("classification", "log_loss", None)),
        ({"target": "left"}, ("classification", "roc_auc", True)),
        ({"target": "left", "positive_class": "false"}, ("classification", "roc_auc", False)),
        ({"target": "state"}, ("classification", "roc_auc", "bad")),
        ({"target": "state", "positive_class": "GOOD"}, ("classification", "roc_auc", "good")),
        ({"target": "stars"}, ("regression", "rmse", None)),
        ({"target": "stars", "metric": "accuracy"}, ("classification", "accuracy", None)),
        ({"target": "stars", "task": "classification"}, ("classification", "log_loss", None)),
        (only("stars", "<=", 2), ("classification", "roc_auc", 1)),
        (
            only("c", "not_in", ["north", "south"]) | {"positive_class": "east"},
            ("classification", "roc_auc", "east"),
        ),
    ],
)
def test_the_task_the_metric_and_the_positive_class_are_filled_in(table, fields, expected):
    spec = resolved(table, **fields)
    assert (spec.task, spec.metric, spec.positive_class) == expected
    assert (spec.split, spec.duplicates, spec.missing) == (None, None, None)


@pytest.mark.parametrize(
    ("fields", "reason"),
    [
        ({"target": "star"}, "Did you mean 'stars'"),
        ({"exclude": ["z"]}, "--exclude names 'z', which is not a column"),
        ({"features": ["z"]}, "`features` names 'z'"),
        ({"features": ["a", "y"]}, "cannot predict itself"),
        ({"metric": "joy"}, "--metric 'joy' is not one of rmse"),
        ({"metric": "f1"}, "does not suit 'y', which calls for regression"),
        ({"split": "grouped:y"}, "cannot use the target"),
        ({"split": "temporal:same"}, "all the same"),
        ({"task": "classification"}, "too many to learn as classes"),
        ({"target": "c", "task": "regression"}, "Regression needs numbers"),
        ({"positive_class": 1}, "is an amount"),
        ({"target": "c", "positive_class": "east"}, "must be one of two classes"),
        (only("c", "==", "east"), "only one value"),
    ],
)
def test_what_does_not_fit_the_table_is_refused_with_the_reason(table, fields, reason):
    with pytest.raises(Unanswerable, match=reason):
        resolved(table, **{"target": "y"} | fields)


@pytest.mark.parametrize(
    ("candidate", "changes"),
    [
        (
            "target:y",
            {"target": "y", "task": "regression", "metric": "rmse", "positive_class": None},
        ),
        ("split:grouped:c", {"split": "grouped:c"}),
        ("leak:keep:b", {"keep": ["b"], "exclude": []}),
        ("leak:drop:a", {"exclude": ["b", "a"]}),
        ("missing:fill", {"missing": "fill"}),
        ("metric:f1", {"metric": "f1"}),
        ("metric:mae", {}),
        ("leak:drop:nothing", {}),
    ],
)
def test_a_picked_candidate_changes_the_spec(table, candidate, changes):
    spec = resolved(table, target="state", exclude=["b"])
    assert registry.resolve(predict.pick(spec, candidate, table), table) == spec.replace(**changes)
