"""How a problem's words and flags are read. No kernel runs here."""

import random

import numpy as np
import pandas as pd
import pytest

from builtin.synthetic import described
from corpus import scoring
from nbpilot_protocols.goals import read_goals
from nbpilot_protocols.request import Answer, RunOptions
from nbpilot_protocols.specs import read_specs
from nbpilot_server.engines.builtin.questions import EXPLORE
from nbpilot_server.engines.builtin.reading import read_message, read_run
from nbpilot_server.errors import Unanswerable
from nbpilot_server.table import Table


@pytest.fixture(scope="module")
def base(tmp_path_factory):
    rng, rows = np.random.default_rng(0), 240
    columns = {
        "customer_id": rng.integers(1, 40, rows),
        "SalePrice": rng.normal(200, 30, rows),
        "lot_area": rng.normal(50, 9, rows),
        "area": rng.normal(20, 3, rows),
        "age": rng.integers(18, 80, rows),
        "rating": rng.integers(1, 6, rows),
        "Pclass": rng.integers(1, 4, rows),
        "sales": rng.lognormal(5, 1, rows),
        "charges": rng.lognormal(5, 1, rows),
        "discount": rng.choice([0, 0.1, 0.2], rows),
        "forecast": rng.normal(9, 1, rows),
        "total": rng.normal(100, 9, rows),
        "churn": rng.choice(["yes", "no"], rows, p=[0.7, 0.3]),
        "Survived": rng.integers(0, 2, rows),
        "status": rng.choice(["good", "bad"], rows, p=[0.8, 0.2]),
        "species": rng.choice(["oak", "elm", "ash"], rows),
        "grade": rng.choice(["A+", "A", "B"], rows),
        "region": rng.choice(["North", "South", "US"], rows),
        "date": pd.date_range("2023-01-01", periods=rows, freq="3D"),
        "房价": rng.normal(9, 1, rows),
    }
    return described(tmp_path_factory.mktemp("reading"), pd.DataFrame(columns))


@pytest.fixture(scope="module")
def read(base):
    def read(problem, answer=None, **flags):
        run = base.replace(problem=problem, goals=read_goals(problem), options=RunOptions(**flags))
        if answer:
            question = read_run(run, Table(run.files)).question
            run = run.replace(answers=[Answer(question=question, answer=answer)])
        return read_run(run, Table(run.files))

    return read


@pytest.fixture(scope="module")
def spec(read):
    def spec(*arguments, **flags):
        reading = read(*arguments, **flags)
        assert reading.question is None
        [only] = reading.specs
        return only

    return spec


def total(column, aggregate="sum"):
    return [{"aggregate": aggregate, "column": column}]


def equal(column, value):
    return [{"column": column, "op": "==", "value": value}]


def query(measures, *by, **others):
    return {"kind": "query", "measures": measures, "by": list(by), **others}


@pytest.mark.parametrize("file", sorted(path.name for path in scoring.HERE.glob("*.jsonl")))
def test_no_problem_of_the_corpus_is_misread_and_most_are_read(file):
    cases = scoring.problems(scoring.HERE / file)
    verdicts = {(case["table"], case["problem"]): scoring.verdict(case)[0] for case in cases}
    assert [problem for problem, verdict in verdicts.items() if verdict == "wrong"] == []
    counts = [*verdicts.values()]
    assert counts.count("read") >= 0.8 * (counts.count("read") + counts.count("missed"))


def test_shuffled_words_give_a_reading_or_a_question_and_never_a_crash():
    rng, cases = random.Random(0), scoring.problems()
    for case in rng.sample(cases, 150):
        words = case["problem"].split() + rng.choice(cases)["problem"].split()[:3]
        rng.shuffle(words)
        try:
            reading = scoring.read(case["table"], " ".join(words))
        except Unanswerable as reason:
            assert str(reason)
        else:
            assert reading.specs or reading.question


@pytest.mark.parametrize(
    ("problem", "expected"),
    [
        ("Estimate the mean sales by region", query(total("sales", "mean"), "region")),
        ("mean forecast by region", query(total("forecast", "mean"), "region")),
        ("mean total by region", query(total("total", "mean"), "region")),
        ("total sales by class", query(total("sales"), "Pclass")),
        ("各region的平均age是多少？", query(total("age", "mean"), "region")),
        ("sales in the US", query(total("sales"), where=equal("region", "US"))),
        ("show us sales for grade A+", query(total("sales"), where=equal("grade", "A+"))),
        ("mean age in class 1", query(total("age", "mean"), where=equal("Pclass", 1))),
        (
            "sales excluding 2023",
            query(
                total("sales"),
                where=[{"column": "date", "op": "not_in", "value": [2023], "part": "year"}],
            ),
        ),
        ("how many customers?", query(total("customer_id", "distinct"))),
        (
            "Which region has the highest sales?",
            query(total("sales"), "region", order="descending", limit=1),
        ),
        (
            "Which region has the highest sale price?",
            query(total("SalePrice", "mean"), "region", order="descending", limit=1),
        ),
        (
            "Top 3 species by sales in each region",
            query(total("sales"), "species", order="descending", limit=3, within=["region"]),
        ),
        (
            "Use only data up to 2024-06-30. Total sales.",
            query(total("sales"), where=[{"column": "date", "op": "<=", "value": "2024-06-30"}]),
        ),
        ("Explore the data and look for outliers", {"kind": "explore", "topics": ["outliers"]}),
        (
            "Group them by region and show the mean age",
            query(total("age", "mean"), "region"),
        ),
        ("How does area vary by species?", {"kind": "explore", "columns": ["area", "species"]}),
        ("What correlates with age?", {"kind": "explore", "focus": ["age"]}),
        ("Explore this data and tell me what stands out", {"kind": "explore"}),
        ("探索这个数据", {"kind": "explore"}),
        ("Explore the data without age or area", {"kind": "explore", "exclude": ["age", "area"]}),
    ],
)
def test_a_question_is_read(spec, problem, expected):
    assert [spec(problem)] == read_specs(expected)


def test_where_neither_total_nor_mean_is_plain_both_are_ranked(read):
    reading = read("Which region has the highest charges?")
    assert [each.measures[0].aggregate for each in reading.specs] == ["sum", "mean"]
    assert "Both the total and the mean" in reading.notes[0]


def test_each_of_several_questions_is_a_spec(read):
    reading = read("Sales by region, and is age related to area? Predict churn.")
    assert [each.kind for each in reading.specs] == ["query", "explore", "predict"]


@pytest.mark.parametrize(
    ("problem", "unread", "said"),
    [
        ("Why did sales fall?", "Why", "cannot tell why"),
        ("Predict species next year", "species", "A forecast is of an amount"),
        ("mean sales for children", "children", "nearest that it can read is “mean sales for”"),
        ("mean sales in the Nrth", "Nrth", "“mean sales in the North”"),
        ("mean sales where age > 30 or status is good", "age > 30 or", "All conditions must hold"),
        ("geometric mean of sales", "geometric", "--engine claude"),
        ("sales last month", "last month", "today's date"),
        ("sales in 2031", "2031", "The data runs from 2023-01-01"),
        ("sales on 03/04/2024", "03/04/2024", "--spec"),
        ("customers who never bought oak", "never bought oak", "all of a group's rows"),
        ("mean sales of the top 10 customers", "top", "ranks first and then computes"),
        ("median species by region", "median species", "species holds no amounts"),
        ("Estimate sales", "Estimate", "Name a statistic"),
        ("Explore sales for children", "children", "--spec"),
    ],
)
def test_what_is_not_understood_is_asked_about(read, problem, unread, said):
    reading = read(problem)
    assert unread in " ".join(reading.unread)
    assert said in reading.question


def test_an_answer_is_a_column_for_the_unread_words_or_a_new_wording(spec):
    assert spec("mean turnip by region", answer="age") == spec("mean age by region")
    assert spec("mean turnip by region", answer="median area") == spec("median area")


def test_a_long_list_of_inputs_is_read(spec):
    assert spec("Predict churn from " + "age, area, " * 20 + "and total").features[2] == "total"


def test_a_very_long_problem_is_not_read(read):
    assert "at most 2,000 characters" in read("sales by region " * 500).question
    assert "at most 100 words" in read("sales by region " * 50).question


@pytest.mark.parametrize(
    ("problem", "reading"),
    [
        ("Predict the sale price from area and age", "SalePrice regression rmse"),
        ("Predict house prices with MAE < 20", "SalePrice regression mae"),
        ("Using age, predict lot area", "lot_area regression rmse"),
        ("What drives churn?", "churn classification roc_auc"),
        ("Churn prediction, judged by F1", "churn classification f1"),
        ("Predict whether a customer will churn", "churn classification roc_auc"),
        ("Predict survival", "Survived classification roc_auc"),
        ("Predict rating", "rating regression rmse"),
        ("Classify rating", "rating classification log_loss"),
        ("Predict rating with accuracy above 60%", "rating classification accuracy"),
        ("基于数据构建房价预测模型", "房价 regression rmse"),
    ],
)
def test_the_target_its_kind_and_the_metric(spec, problem, reading):
    found = spec(problem)
    assert f"{found.target} {found.task} {found.metric}" == reading


def test_a_prediction_keeps_its_filter_and_its_inputs(spec):
    found = spec("Predict sales for the north region from discount only").wire()
    assert (found["where"], found["features"]) == (equal("region", "North"), ["discount"])


@pytest.mark.parametrize(
    ("words", "excluded"),
    [
        ("without age or lot area", ["age", "lot_area"]),
        (". Do not use rating, status and area.", ["rating", "status", "area"]),
        (", leave age out", ["age"]),
        ("ignoring age, using area", ["age"]),
    ],
)
def test_columns_to_leave_out(spec, words, excluded):
    assert spec(f"Predict churn {words}").exclude == excluded


@pytest.mark.parametrize(
    ("words", "split"),
    [
        ("with a random split", "random"),
        ("for new customers", "grouped:customer_id"),
        (", grouped by species", "grouped:species"),
        ("with a time-based split", "temporal:date"),
        (", split by date", "temporal:date"),
        (", split by time", "temporal:date"),
        ("from age", None),
    ],
)
def test_the_split(spec, words, split):
    assert spec(f"Predict churn {words}").split == split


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
def test_the_positive_class(spec, problem, positive):
    assert spec(problem).positive_class == positive


def test_flags_beat_the_words(spec):
    flags = {"metric": "log_loss", "split": "random", "positive_class": "GOOD", "exclude": ["age"]}
    found = spec("Predict churn by AUC using age and area, split by date", target="status", **flags)
    assert (found.target, found.metric, found.split) == ("status", "log_loss", "random")
    assert (found.positive_class, found.exclude, found.features) == ("good", ["age"], ["area"])


@pytest.mark.parametrize("problem", ["Predict the tree's vigour", "Build a model", "Analyse this"])
def test_the_target_flag_names_what_the_words_do_not(spec, problem):
    assert spec(problem, target="area").target == "area"


def test_an_unclear_target_is_asked_for_and_the_answer_is_used(read, spec):
    assert read("Predict age and rating").options == ["age", "rating", EXPLORE]
    assert spec("Predict age and rating", answer="the rating").target == "rating"
    assert spec("Build a model", answer=EXPLORE).kind == "explore"
    assert "There is no column 'aeg'" in read("Predict it", target="aeg").question


@pytest.mark.parametrize(
    ("flags", "reason"),
    [
        ({"target": "date"}, "holds dates"),
        ({"metric": "rmse"}, "does not suit"),
        ({"metric": "luck"}, "is not one of"),
        ({"split": "grouped:nobody"}, "not a column"),
        ({"exclude": ["nobody"]}, "not a column"),
        ({"positive_class": "maybe"}, "one of two classes"),
    ],
)
def test_flags_that_cannot_be_met(read, flags, reason):
    with pytest.raises(Unanswerable, match=reason):
        read("Predict churn", **flags)


@pytest.mark.parametrize(
    ("first", "message", "whole"),
    [
        ("sales by region", "now only for 2024", "sales by region in 2024"),
        ("sales by region in 2023", "what about 2024?", "sales by region in 2024"),
        ("sales by region in 2023", "for all years", "sales by region"),
        ("sales by region", "exclude the North", "sales by region excluding the North"),
        ("sales by region", "by species instead", "sales by species"),
        ("sales by region", "also by month", "sales by region and month"),
        ("sales by region", "use the median", "median sales by region"),
        ("median sales by region", "what about age?", "median age by region"),
        ("sales by region", "just the top 2", "top 2 regions by sales"),
        ("Predict churn", "leave out age", "Predict churn without age"),
        ("Predict churn", "try it without age and area", "Predict churn without age and area"),
        ("Predict churn", "use only age", "Predict churn from age"),
        ("Predict churn", "only for customers over 60", "Predict churn where age > 60"),
        ("Predict churn", "retrain with a random split", "Predict churn with a random split"),
        ("Predict churn without area", "predict age instead", "Predict age without area"),
        ("Explore the data", "drop age", "Explore the data without age"),
    ],
)
def test_a_message_changes_the_last_spec(base, spec, first, message, whole):
    found = read_message(message, [spec(first)], Table(base.files))
    assert (found.reading.question, found.changes) == (None, 0)
    assert found.reading.specs == [spec(whole)]


def test_a_message_changes_the_latest_spec_that_can_take_it_or_adds_one(base, spec):
    earlier, table = [spec("Predict churn"), spec("sales by region")], Table(base.files)
    assert read_message("leave out age", earlier, table).changes == 0
    assert read_message("only 2024", earlier, table).changes == 1
    further = read_message("mean charges by region", earlier, table)
    assert (further.changes, further.reading.specs) == (None, [spec("mean charges by region")])
