"""How a problem's words and flags are read. No kernel runs here."""

import numpy as np
import pandas as pd
import pytest

from builtin.synthetic import described
from nbpilot_protocols.goals import read_goals
from nbpilot_protocols.request import Answer, RunOptions
from nbpilot_server.engines.builtin.problem import read_problem
from nbpilot_server.engines.builtin.table import Table
from nbpilot_server.engines.builtin.target import EXPLORE, Unanswerable, Unclear


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    rng, rows = np.random.default_rng(0), 120
    columns = {
        "customer_id": rng.integers(1, 40, rows),
        "SalePrice": rng.normal(200, 30, rows),
        "lot_area": rng.normal(50, 9, rows),
        "area": rng.normal(20, 3, rows),
        "age": rng.integers(18, 80, rows),
        "rating": rng.integers(1, 6, rows),
        "churn": rng.choice(["yes", "no"], rows, p=[0.7, 0.3]),
        "Survived": rng.integers(0, 2, rows),
        "status": rng.choice(["good", "bad"], rows, p=[0.8, 0.2]),
        "species": rng.choice(["oak", "elm", "ash"], rows),
        "date": pd.date_range("2020-01-01", periods=rows),
        "房价": rng.normal(9, 1, rows),
    }
    base = described(tmp_path_factory.mktemp("reading"), pd.DataFrame(columns))

    def read(problem, answer=None, **flags):
        answers = [Answer(question="?", answer=answer)] if answer else []
        run = base.replace(
            problem=problem, goals=read_goals(problem), options=RunOptions(**flags), answers=answers
        )
        return read_problem(run, Table(run.files))

    return read


@pytest.mark.parametrize(
    ("problem", "reading"),
    [
        ("Predict the sale price from area and age", "SalePrice regression rmse"),
        ("Predict house prices with MAE < 20", "SalePrice regression mae"),
        ("Using age, predict lot area", "lot_area regression rmse"),
        ("Predict the area for each species", "area regression rmse"),
        ("What drives churn?", "churn classification roc_auc"),
        ("Churn prediction, judged by F1", "churn classification f1"),
        ("Predict whether a customer will churn", "churn classification roc_auc"),
        ("Predict survival", "Survived classification roc_auc"),
        ("Which species is it? Build a classifier", "species classification log_loss"),
        ("Predict rating", "rating regression rmse"),
        ("Predict rating with accuracy above 60%", "rating classification accuracy"),
        ("基于数据构建房价预测模型", "房价 regression rmse"),
        ("How does area vary by species?", " exploration "),
    ],
)
def test_the_target_its_kind_and_the_metric(read, problem, reading):
    found = read(problem)
    assert f"{found.target} {found.kind} {found.metric}" == reading


@pytest.mark.parametrize(
    ("words", "excluded"),
    [
        ("without age or lot area", ("age", "lot_area")),
        (". Do not use rating, status and area.", ("rating", "status", "area")),
        (", leave age out", ("age",)),
        ("ignoring age, using area", ("age",)),
        ("without overfitting to age", ()),
    ],
)
def test_columns_to_leave_out(read, words, excluded):
    assert read(f"Predict churn {words}").excluded == excluded


@pytest.mark.parametrize(
    ("words", "split"),
    [
        ("with a random split", "random"),
        ("for new customers", "grouped:customer_id"),
        (", grouped by species", "grouped:species"),
        ("with a time-based split", "temporal:date"),
        (", split by date", "temporal:date"),
        ("from age", "None"),
    ],
)
def test_the_split(read, words, split):
    assert str(read(f"Predict churn {words}").split) == split


@pytest.mark.parametrize(
    ("problem", "positive"),
    [
        ("Predict churn", "yes"),
        ("Predict Survived", 1),
        ("Predict status", "bad"),
        ("Predict status, with good as the positive class", "good"),
        ("Predict Survived; the positive class is 0", 0),
    ],
)
def test_the_positive_class(read, problem, positive):
    assert read(problem).positive_class == positive


def test_flags_beat_the_words(read):
    flags = {"metric": "log_loss", "split": "random", "positive_class": "GOOD", "exclude": ["age"]}
    found = read("Predict churn by AUC using age, split by date", target="status", **flags)
    assert (found.target, found.metric, str(found.split)) == ("status", "log_loss", "random")
    assert (found.positive_class, found.excluded, found.inputs) == ("good", ("age",), ())


def test_an_unclear_target_is_asked_for_and_the_answer_is_used(read):
    with pytest.raises(Unclear) as unclear:
        read("Predict age and rating")
    assert unclear.value.clarification.options == ["age", "rating", EXPLORE]
    assert read("Predict age and rating", answer="the rating").target == "rating"
    assert read("Build a model", answer=EXPLORE).kind == "exploration"


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ({"target": "date"}, "holds dates"),
        ({"metric": "rmse"}, "does not suit"),
        ({"metric": "luck"}, "is not one of"),
        ({"split": "grouped:nobody"}, "not a column"),
        ({"positive_class": "maybe"}, "one of two classes"),
    ],
)
def test_flags_that_cannot_be_met(read, flags, reason):
    with pytest.raises(Unanswerable, match=reason):
        read("Predict churn", **flags)
