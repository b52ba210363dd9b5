import doctest

import pytest

from nbpilot_protocols import specs
from nbpilot_protocols.specs import KINDS, read_specs
from nbpilot_protocols.wire import ProtocolError


def test_the_docstring_example_holds():
    assert doctest.testmod(specs) == (0, 1)


@pytest.mark.parametrize("kind", KINDS)
def test_each_schema_has_an_example_that_reads_back_unchanged(kind):
    [example] = KINDS[kind].model_json_schema()["examples"]
    assert [spec.model_dump(mode="json") for spec in read_specs(example)] == [example]


@pytest.mark.parametrize("value", [0, False, ""])
def test_a_falsy_value_is_kept(value):
    given = {"kind": "explore", "where": [{"column": "a", "op": "==", "value": value}]}
    [kept] = read_specs(given)[0].wire()["where"]
    assert repr(kept["value"]) == repr(value)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ({"kind": "predict", "target": "y", "exlude": ["a"]}, "exlude"),
        ({"kind": "guess"}, "'predict', 'explore', 'query'"),
        ({"kind": "predict"}, "target"),
        (
            {"kind": "explore", "where": [{"column": "a", "op": "between", "value": 1}]},
            "two values",
        ),
        ({"kind": "query", "measures": [{"aggregate": "sum"}]}, "needs a `column`"),
        ({"kind": "query", "by": ["a"]}, "need `measures`"),
        ([], "got 0"),
    ],
)
def test_a_bad_spec_is_refused_with_its_cause(given, cause):
    with pytest.raises(ProtocolError, match=cause):
        read_specs(given)
