"""How questions are read, and which are refused. No kernel runs here."""

import numpy as np
import pandas as pd
import pytest

from nbpilot_client.intake import profile_file
from nbpilot_server.engines.builtin.exploration.question import read_question
from nbpilot_server.engines.builtin.table import Table
from nbpilot_server.engines.builtin.target import Unanswerable


@pytest.fixture(scope="module")
def table(tmp_path_factory: pytest.TempPathFactory) -> Table:
    rng, rows = np.random.default_rng(0), 300
    path = tmp_path_factory.mktemp("reading") / "voyages.csv"
    columns = {
        "name": [f"N{row}" for row in range(rows)],
        "customer_id": rng.integers(1, 60, rows),
        "survived": rng.integers(0, 2, rows),
        "Pclass": rng.integers(1, 4, rows),
        "sex": rng.choice(["male", "female"], rows),
        "age": rng.uniform(1, 80, rows).round(1),
        "fare": rng.lognormal(3, 1, rows).round(2),
        "region": rng.choice(["North", "South", "East"], rows),
        "port": [f"Port{number}" for number in rng.integers(0, 80, rows)],
        "total": rng.normal(100, 9, rows).round(2),
        "body_mass_g": rng.normal(70_000, 9000, rows),
        "date": pd.date_range("2020-01-01", periods=rows, freq="5D"),
    }
    pd.DataFrame(columns).to_csv(path, index=False)
    return Table([profile_file(path)])


READINGS = {
    "fare by class": "groups: the mean of fare for each Pclass",
    "How does fare vary across regions?": "groups: the mean of fare for each region",
    "median fare by sex and class": "groups: the median of fare for each sex and Pclass",
    "highest fare by class": "groups: the maximum of fare for each Pclass",
    "Which region has the highest total fare?": "groups: the total of fare for each region",
    "mean total by region": "groups: the mean of total for each region",
    "各region的平均fare是多少？": "groups: the mean of fare for each region",
    "North vs South fares": "groups: the mean of fare for each region among rows where region is "
    "North or South",
    "survival rate by sex": "groups: the share of rows where survived is 1 for each sex",
    "is body mass related to age?": "relation: how body_mass_g is related to age",
    "the correlation between age and fare": "relation: how age is related to fare",
    "sex by region": "crosstab: how sex is related to region",
    "fare over time": "trend: the mean of fare over date",
    "total fare by month": "trend: the total of fare per month over date",
    "number of rows per year": "trend: the number of rows per year over date",
    "What is the mean fare?": "statistic: the mean of fare",
    "mean fare of the voyages": "statistic: the mean of fare",
    "mean fare for female passengers with age over 30": "statistic: the mean of fare among rows "
    "where sex is female and age is above 30",
    "max fare where age is between 20 and 29.5": "statistic: the maximum of fare among rows where "
    "age is at least 20 and age is at most 29.5",
    "mean age in class 1": "statistic: the mean of age among rows where Pclass is 1",
    'mean age where port is "New Quay"': "statistic: the mean of age among rows where port is "
    "New Quay",
    "total fare in 2021": "statistic: the total of fare among rows where the year of date is 2021",
    "How many passengers survived?": "statistic: the number of rows where survived is 1",
    "how many customers?": "statistic: the number of distinct values of customer_id",
    "What share of female passengers survived?": "statistic: the share of rows where survived is "
    "1 among rows where sex is female",
    "What share of survivors are female?": "statistic: the share of rows where sex is female "
    "among rows where survived is 1",
    "how many rows per region?": "counts: the number of rows for each region",
    "most common region": "counts: the number of rows for each region",
    "distribution of age": "distribution: the distribution of age",
    "top 3 names by fare": "ranking: the rows with the highest fare",
    "Who has the lowest age?": "ranking: the rows with the lowest age",
}


@pytest.mark.parametrize(("question", "expected"), READINGS.items())
def test_a_question_is_read(table: Table, question: str, expected: str) -> None:
    reading = read_question(question, table)
    assert [f"{ask.form}: {ask}".replace("`", "") for ask in reading.asks] == [expected]
    assert not reading.ignored
    assert not reading.explores


REFUSALS = {
    "mean fare for children": '"for children"',
    "mean fare where region is Mars": '"region is Mars"',
    "how many rows where survived is unclear": '"survived is unclear"',
    "mean fare where sex is not male": '"not male"',
    "mean fare where age > 30 or sex is male": "age > 30 or sex is male",
    "mean fare. Only use adults.": "Only",
    "mean fare of the top 10 passengers": "top ones",
    "the 90th percentile of fare": "90th",
    "geometric mean of fare": '"geometric mean"',
    "kurtosis of fare": '"kurtosis"',
    "fare by weekday": '"by weekday"',
    "fare / age by class": '"/"',
    "mean region": "holds no amounts",
    "What will the fare be next year?": "does not forecast",
    "Why did fares drop?": "cannot tell why",
    "join this with the orders": "joins",
    "What is the capital of France?": '"capital", "France"',
}


@pytest.mark.parametrize(("question", "reason"), REFUSALS.items())
def test_a_question_that_is_not_understood_is_refused(
    table: Table, question: str, reason: str
) -> None:
    with pytest.raises(Unanswerable) as refusal:
        read_question(question, table)
    assert reason in str(refusal.value)
    assert "--engine claude" in str(refusal.value)


@pytest.mark.parametrize(
    ("problem", "topics", "focus"),
    [
        ("Explore this data and tell me what stands out", [], []),
        ("What's in this table?", [], []),
        ("探索这个数据", [], []),
        ("Find outliers and missing values", ["missing", "outliers"], []),
        ("What correlates with fare?", ["relation"], ["fare"]),
    ],
)
def test_an_open_request_is_explored(
    table: Table, problem: str, topics: list[str], focus: list[str]
) -> None:
    reading = read_question(problem, table)
    assert (reading.explores, reading.asks) == (True, [])
    assert (reading.topics, reading.focus) == (topics, focus)


def test_several_questions_are_each_read(table: Table) -> None:
    reading = read_question("Fare by class, and is age related to fare? How many rows?", table)
    assert [ask.form for ask in reading.asks] == ["groups", "relation", "statistic"]


def test_what_plays_no_part_is_reported(table: Table) -> None:
    assert read_question("mean fare of sailors", table).ignored == ["sailors"]
    assert read_question("does age affect fare?", table).asks_cause
    [declined] = read_question("Explore fare for children", table).declined
    assert "for children" in declined


def test_columns_left_out_are_no_part_of_the_question(table: Table) -> None:
    reading = read_question("Explore the data without age or fare", table, ["age", "fare"])
    assert (reading.asks, reading.focus, reading.declined) == ([], [], [])
