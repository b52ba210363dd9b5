"""Claude's modelling meets the same check as the built-in engine's."""

from builtin.synthetic import amounts
from support.claude import Golden, answer, decide, plan, planned, write

SPLIT = "train, holdout = df[:80], df[80:]"
SCORE = """
from sklearn.linear_model import LinearRegression

predicted = LinearRegression().fit({rows}[["a"]], {rows}["y"]).predict(holdout[["a"]])
scores = {{"mae": (holdout["y"] - predicted).abs().mean()}}
"""


def test_no_acceptance_of_its_own_lets_it_score_rows_that_it_learned_from(tmp_path):
    golden = Golden(tmp_path)
    honest = {"kind": "code", "source": SCORE.format(rows="train"), "replaces": "fit-1-2"}
    result = golden.run(
        plan(planned("fit", "scores['mae'] > 0"), kind="regression", target="y"),
        write(SPLIT, SCORE.format(rows="df"), holdout_metrics="scores"),
        write("len(scores)"),
        decide("done", acceptance=["len(scores) == 1"]),
        write(honest),
        answer("The MAE is {{scores['mae']:.2f}}."),
        problem="Predict y",
        data=[amounts(100)],
    )
    assert "changes when the holdout's values do" in golden.model.prompt(2)
    assert result.status == "completed", result.message
    [check] = [c for c in result.criteria if c.expression.startswith("never_saw_holdout")]
    assert check.passed
