import importlib
import json

import pytest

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


@pytest.fixture
def dabench(tmp_path, monkeypatch):
    """With two model-written questions in its format."""
    monkeypatch.syspath_prepend(ROOT / "benchmarks")
    (tmp_path / "set" / "tables").mkdir(parents=True)
    (tmp_path / "set" / "tables" / "fares.csv").write_text(FARES)
    asked = {"question": "Mean?", "constraints": "Skip gaps.", "file_name": "fares.csv"}
    files = {
        "dev-questions": [asked | {"id": id, "format": "@mean[x] @rows[n]"} for id in (0, 7)],
        "dev-labels": [
            {"id": id, "common_answers": [["mean", "42.00"], ["rows", rows]]}
            for id, rows in ((7, "4"), (0, "5"))
        ],
    }
    for name, lines in files.items():
        (tmp_path / "set" / f"{name}.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return importlib.import_module("dabench")


def test_a_question_set_runs_as_a_batch_and_is_scored(dabench, tmp_path, capsys):
    replies = [plan(), write(MEAN), answer("@mean[{{round(mean_fare, 2)}}] @rows[{{len(df)}}]")]
    flags = ["--out", str(tmp_path / "out"), "--max-cost", "1", "--workers", "1"]
    with standing_in(StandIn(*replies * 2)) as model:
        dabench.main([str(tmp_path / "set"), *flags])
    printed = capsys.readouterr().out
    assert "Skip gaps.\n\nAnswer in this format: @mean[x]" in model.prompt(0)
    assert "1 of 2 questions (50.0%), 3 of 4 parts\nCalls:    6\nCost:     US$ 0.0" in printed


def test_a_question_set_is_checked_first_and_scored_strictly(dabench, tmp_path):
    expected = [("n", "9796"), ("ids", "[1, 2]"), ("r", "0.50")]
    assert dabench.right_parts("@n[9796.0], @ids[[1, 2]] @r[.5]", expected) == 3
    assert dabench.right_parts("@n[9,796] @ids[1, 2] @r[0.501]", expected) == 0
    (tmp_path / "set" / "tables" / "fares.csv").unlink()
    with pytest.raises(SystemExit, match="Question 0 has no table fares"):
        dabench.cases_in(tmp_path / "set")
