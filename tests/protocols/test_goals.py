import pytest

from nbpilot_protocols.goals import read_goals


@pytest.mark.parametrize(
    ("problem", "goals"),
    [
        (
            "Predict price with RMSE < 25000 and R² > 0.85",
            [("rmse", "<", 25000), ("r2", ">", 0.85)],
        ),
        ("churn, AUC above 0.9.", [("roc_auc", ">", 0.9)]),
        ("an MAE of no more than $12,500.50", [("mae", "<=", 12500.5)]),
        ("keep RMSE under 25k, r2>=0,8", [("rmse", "<", 25000), ("r2", ">=", 0.8)]),
        ("at least 90% accuracy", [("accuracy", ">=", 0.9)]),
        ("balanced accuracy should be over 80", [("balanced_accuracy", ">", 0.8)]),
        ("log loss of 0.4 or better", [("log_loss", "<=", 0.4)]),
        ("F1 better than .7", [("f1", ">", 0.7)]),
        ("预测房价，RMSE小于25000，R² > 0.85", [("rmse", "<", 25000), ("r2", ">", 0.85)]),
        ("Predict price for houses with area > 2000; report RMSE", []),
        ("How much sauce above 3?", []),
    ],
)
def test_goals_in_a_problem(problem, goals):
    assert [(g.metric, g.comparison, g.threshold) for g in read_goals(problem)] == goals


def test_a_goal_is_strict_or_not_as_it_was_written():
    strict, loose = read_goals("RMSE < 5 and MAE at most 5")
    assert (strict.text, strict.is_met(5), loose.is_met(5)) == ("RMSE < 5", False, True)
