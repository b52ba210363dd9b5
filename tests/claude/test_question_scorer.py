import json

from support.claude import FARES, MEAN, answer, plan, standing_in, write
from support.serving import ROOT
from support.standin import StandIn


def test_the_benchmark_tells_right_answers_from_wrong_ones(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    from questions import is_right, score

    (tmp_path / "fares.csv").write_text(FARES)
    case = {"question": "The mean fare?", "files": ["fares.csv"], "expected": 42}
    (tmp_path / "q.jsonl").write_text(json.dumps(case))
    with standing_in(StandIn(plan(), write(MEAN), answer("{{mean_fare:.2f}}"))):
        [(right, result)] = score(tmp_path / "q.jsonl", tmp_path / "out", max_cost=1)
    assert (right, result.usage.model_calls) == (True, 3)
    assert is_right("$180,796", 180796.06, 0.005) and is_right("north.", "North", 0)
    assert not is_right("42 or 43", 42, 0.005) and not is_right("North or South", "North", 0)
