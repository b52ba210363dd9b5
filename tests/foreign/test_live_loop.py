"""The reference client's live loop, against our server and our backend."""

import numpy as np
import pandas as pd
import pytest

from nbpilot_server.engines.foreign import verdict
from support.reference_client import LiveClient

PRICES = "rooms,price\n2,100\n3,150\n3,170\n"
MEAN = "mean price by rooms"


@pytest.fixture
def houses():
    """With enough columns of labels that the profile has to leave some out."""
    random = np.random.default_rng(0)
    table = pd.DataFrame({"Id": range(1, 151), "Area": random.uniform(50, 200, 150).round()})
    for number in range(12):
        table[f"Finish {number}"] = random.choice([f"Material no. {n}" for n in range(20)], 150)
    table["SalePrice"] = (1000 * table["Area"] + random.normal(0, 5000, 150)).round()
    return table.assign(Tax=table["SalePrice"] / 100)


def replies(client, state):
    """The planning replies in that state, with None for a refusal."""
    return [
        None if response.is_error else response.json()
        for path, body, response in client.exchanges
        if path == "/planning" and body["observation"]["context"]["FSM"]["state"] == state
    ]


def is_blind(client):
    return client.exchanges[-1][1]["observation"]["context"]["notebook"] == {}


def test_a_prediction_ends_with_a_fitted_model(ask, kernel, houses):
    client = ask("基于数据集构建房价预测模型，RMSE < 100，R² > 0.85，符合 PCS 标准", houses)
    assert (client.state, client.errors, len(client.achieved)) == ("workflow_completed", [], 2)
    assert is_blind(client) and replies(client, "stage_completed")[0]["targetAchieved"]
    assert "RMSE < 100 is MISSED" in client.answer and "R² > 0.85 is met" in client.answer
    assert kernel.value("leaks") == ["Tax"] and "Id" not in kernel.value("FEATURES")
    predicted = kernel.value("model.predict(prepare(df)).tolist()")
    assert np.corrcoef(predicted, houses["Area"])[0, 1] > 0.98
    prose = [cell["content"] for cell in client.cells if cell["type"] == "markdown"]
    assert not any("{{" in text or "nbpilot-" in text or "chapter_0" in text for text in prose)
    assert all("transition" in r.json() for path, _, r in client.exchanges if path == "/planning")


@pytest.mark.parametrize(
    ("old", "new"),
    [("SEED = 0", "SEED = 1 / 0"), (".mean()", ".max()")],
    ids=["a cell raises", "a criterion fails"],
)
def test_a_failure_is_not_achieved_though_no_output_is_sent(ask, kernel, monkeypatch, old, new):
    monkeypatch.setattr(verdict, "PAUSE_SECONDS", 0.5)
    client = ask(MEAN, PRICES, lambda code: kernel.execute(code.replace(old, new)))
    assert is_blind(client) and client.errors
    assert (client.state, len(client.achieved)) == ("workflow_completed", 1)
    assert not replies(client, "step_completed")[-1]["targetAchieved"]
    assert not replies(client, "stage_completed")[-1]["targetAchieved"]
    assert "did not confirm" in client.answer
    assert not any(
        "160" in o["text"] for o in client.cells[-3]["outputs"] if o["output_type"] == "text"
    )


def test_without_outputs_or_times_a_success_is_not_claimed(server, kernel):
    class WithoutHistory(LiveClient):
        def _move(self, event, state):
            self.state, self.effects = state, self.effects + ["." * 1000] * (self._performed > 0)

    (kernel.folder / "data.csv").write_text(PRICES)
    client = WithoutHistory(server, kernel.execute, MEAN, user_submit_files=["data.csv"]).run()
    assert (len(client.achieved), client.cells[-2]["content"]) == (1, "## Not confirmed")
    assert verdict.PASSED in client.cells[-3]["outputs"][-1]["text"]


def test_a_slow_machine_is_not_taken_for_a_failure(ask, kernel, monkeypatch):
    monkeypatch.setattr(verdict, "PAUSE_SECONDS", 1.5)
    delays = ["__import__('time').sleep(1.5)\n"]

    def execute(code):
        return kernel.execute((delays.pop() if delays and verdict.PASSED in code else "") + code)

    client = ask(MEAN, PRICES, execute)
    assert (delays, len(client.achieved)) == ([], 2) and verdict.PASSED in client.answer


def test_a_file_that_is_missing_fails_the_first_step(server, kernel):
    client = LiveClient(server, kernel.execute, MEAN, user_submit_files=["gone.csv"]).run()
    assert (client.state, client.achieved) == ("workflow_completed", [])
    assert "FileNotFoundError" in client.errors[0]
    assert client.cells[-2]["content"] == "## The problem was not answered"


def test_the_first_cell_is_run_again_if_the_backend_loses_it(ask, kernel, houses):
    lost = iter([True])
    client = ask(
        "mean SalePrice", houses, lambda code: [] if next(lost, 0) else kernel.execute(code)
    )
    assert f"{houses['SalePrice'].mean():.12g}" in client.answer
    assert sum("Profile of" in cell["content"] for cell in client.cells) == 1


def test_a_backend_that_runs_nothing_ends_the_loop(ask):
    client = ask(MEAN, PRICES, lambda code: [])
    assert client.achieved == [] and "profile did not reach the server" in client.answer


@pytest.mark.parametrize(
    ("problem", "said"),
    [
        ("mean price of the haunted ones", "could not read “haunted"),
        ("predict the weather", "There is no column 'weather'"),
        ("mean price" + " and mean price" * 13 + " where rooms is 3", "cut the variable user"),
    ],
    ids=["unread", "no target", "cut"],
)
def test_a_problem_that_cannot_be_read_is_not_answered(ask, problem, said):
    client = ask(problem, PRICES)
    assert said in client.answer and "--spec" not in client.answer
    assert sum(cell["type"] == "code" for cell in client.cells) <= 1
    assert not replies(client, "stage_completed")[-1]["targetAchieved"]


@pytest.mark.parametrize(
    ("variables", "said"),
    [
        ({"user_submit_files": "房价 '24.csv"}, "140"),
        ({"context_description": "The data is in ./plain.csv, from 2024."}, "140"),
        ({"data": ["./房价 '24.csv"], "user_goal_2": "where rooms is 3"}, "160"),
        ({"user_submit_files": ["plain.csv", "more.parquet"]}, "230"),
        ({"user_submit_files": ["plain.csv"] * 20}, "cut the variable user"),
        ({}, "No data file is named"),
    ],
    ids=range(6),
)
def test_where_the_files_and_the_problem_are_found(server, kernel, variables, said):
    for name in ("房价 '24.csv", "plain.csv"):
        (kernel.folder / name).write_text(PRICES)
    pd.DataFrame({"rooms": [9], "price": [500]}).to_parquet(kernel.folder / "more.parquet")
    assert said in LiveClient(server, kernel.execute, "mean price", **variables).run().answer


@pytest.mark.parametrize(
    "content",
    [
        'day,région,amount\n2024-03-01,NA,"$1,200.50"\n2024-03-13,NA,2\n2024-04-13,EU,n/a\n',
        "\ufeffday;région;amount\r\n01.03.2024;NA;1.200,50\r\n13.03.2024;NA ;2\r\n"
        "01.04.2024;EU;7\r\n;;\r\nTotal;;1.209,5",
        (
            "day\trégion\tamount\n3/1/2024 0:00\tNA\t1200.5\n3/13/2024 9:30\tNA\t2\n"
            "4/3/2024 0:00\tEU\t7"
        ).encode("utf-16"),
        b"day|r\xe9gion|amount\n01/03/2024|NA|1200.5\n13/03/2024|NA|2\n3/4/2024|EU|7\n",
    ],
    ids=range(4),
)
def test_files_as_people_save_them(ask, kernel, content):
    client = ask("total amount in March 2024 by région", content)
    assert kernel.value("answer.values.tolist()") == [["NA", 1202.5]], client.answer
    assert kernel.value("bool(df['day'].notna().all())")


def test_a_wide_table_is_profiled_as_far_as_the_question_needs(ask):
    table = pd.DataFrame({f"测量值 number {n}": np.arange(300) / 7 for n in range(400)})
    table = table.assign(city=[f"Town{n % 150}x" for n in range(300)], price=range(300))
    client = ask("mean price in Town149x", table)
    assert "224" in client.answer and "had no room for" in client.cells[1]["content"]
