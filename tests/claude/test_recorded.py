import pandas as pd

from claude.recorded import AMES, replay
from support.runs import runs_again, sources
from support.serving import nbpilot


def replayed(name, folder, calls):
    result, model = replay(name, folder)
    assert (result.status, result.usage.model_calls, model.script) == ("completed", calls, [])
    assert all(criterion.passed for criterion in result.criteria)
    assert not any("supports" in warning for warning in result.warnings)
    return result


def test_a_one_liner(tmp_path):
    median = pd.read_csv(AMES).query("`Year.Built` > 2000")["price"].median()
    assert replayed("one_liner", tmp_path, calls=3).answer == f"@median[{median:.0f}]"
    assert len(sources(tmp_path / "run")) == 2


def test_a_statistical_test(tmp_path):
    assert "53% more (95% interval 46% to 61%" in replayed("statistical_test", tmp_path, 4).answer


def test_a_join_of_two_files(tmp_path):
    result = replayed("join", tmp_path, calls=3)
    assert result.answer == "North, with 8,921.38 net of refunds."
    assert result.warnings[-1].startswith("23 orders have no customer")
    assert runs_again(tmp_path / "run")


def test_a_modelling_job(tmp_path):
    result = replayed("modelling", tmp_path, calls=7)
    assert (result.task.target, [goal.met for goal in result.goals]) == ("price", [True])
    assert result.excluded_columns["PID"].startswith("identifier")
    assert "scikit-learn==" in (tmp_path / "run" / "requirements.txt").read_text()
    nbpilot("predict", tmp_path / "run", AMES, "--output", tmp_path / "out.csv")
    predicted = pd.read_csv(tmp_path / "out.csv")["prediction"]
    assert predicted.corr(pd.read_csv(AMES)["price"]) > 0.9
