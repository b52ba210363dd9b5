"""The reference client and the Claude engine, with the model's turns scripted."""

import json
from contextlib import contextmanager

import pytest
from starlette.testclient import TestClient

from nbpilot_server.app import create_app
from nbpilot_server.engines.choice import Engines
from nbpilot_server.engines.foreign import verdict
from support.claude import FARES, MEAN, plan, planned, standing_in, text, write
from support.reference_client import FileClient, LiveClient
from support.serving import ROOT
from support.standin import StandIn, Status

PROBLEM, FILES = "What is the mean fare?", {"user_submit_files": ["fares.csv"]}
TWO_STEPS = plan(planned("mean_fare"), planned("double", "double == 2 * mean_fare"))
DOUBLE = write("double = 2 * mean_fare\nprint(double)")


@pytest.fixture(autouse=True)
def fares(kernel):
    (kernel.folder / "fares.csv").write_text(FARES)


@contextmanager
def claude(*script):
    with standing_in(StandIn(*script)) as model, TestClient(create_app(Engines())) as server:
        yield server, model
    assert model.script == [] and len(model.requests) == len(script)


def prose(client):
    return [cell["content"] for cell in client.cells if cell["type"] == "markdown"]


def test_each_step_is_paid_for_once_and_knows_the_data_and_the_code_before_it(kernel):
    first = write(MEAN, text("It is 7,654.3."), warnings=["One fare is missing."])
    with claude(TWO_STEPS, write(text("{{mean_fare}}")), first, DOUBLE) as (server, model):
        client = LiveClient(server, kernel.execute, PROBLEM, **FILES).run()
    assert (client.state, client.errors, client.title) == ("workflow_completed", [], "Fares")
    assert client.achieved[-2:] == ["mean_fare", "double"] and kernel.value("round(double)") == 84
    assert prose(client) == [
        *("## Mean_Fare", "It is 7,654.3 (unverified).", "**Note.** One fare is missing."),
        "**Note.** No output supports these numbers in the text: 7,654.3.",
        "## Double",
    ]
    assert "assert double == 2 * mean_fare" in [cell["content"] for cell in client.cells]
    assert '"fare" number, float64, 4 distinct, 1 missing' in model.prompt(0)
    assert client.exchanges[-1][1]["observation"]["context"]["notebook"] == {}
    assert MEAN in model.prompt(3) and "nbpilot_1" not in model.prompt(3)


def test_a_criterion_that_fails_unseen_ends_the_run(kernel, monkeypatch):
    monkeypatch.setattr(verdict, "PAUSE_SECONDS", 0.5)
    with claude(TWO_STEPS, write("mean_fare = -1\nprint('.' * 9000)")) as (server, _):
        client = LiveClient(server, kernel.execute, PROBLEM, **FILES).run()
    assert "mean_fare" not in client.achieved and "double" not in client.achieved
    assert "did not confirm" in client.answer


def test_a_failure_that_is_seen_is_mended_once_for_both_feedbacks(kernel, monkeypatch):
    monkeypatch.setattr(verdict, "PAUSE_SECONDS", 2)
    stages = [{"id": "theirs", "steps": [{"id": "find_the_mean", "description": "Average it"}]}]
    with claude(write("1 / 0"), write("print(42)")) as (server, model):
        client = LiveClient(server, kernel.execute, PROBLEM, stages).run()
    assert (client.achieved, prose(client)) == (["find_the_mean"], ["## Find the mean"])
    assert "Average it" in model.prompt(0) and "ZeroDivisionError" in model.prompt(1)


@pytest.mark.parametrize(
    ("script", "said"),
    [([Status(402)], "not answered"), ([plan(), *[write("1 / 0")] * 3], "ZeroDivisionError")],
    ids=["the model fails", "every repair fails"],
)
def test_state_files_end_with_a_note(kernel, tmp_path, monkeypatch, script, said):
    monkeypatch.setattr(verdict, "PAUSE_SECONDS", 0)
    state = json.loads((ROOT / "examples/states/idle.json").read_text())
    state["state"]["variables"] = {"user_problem": PROBLEM, **FILES}
    (file := tmp_path / "state.json").write_text(json.dumps(state))
    with claude(*script) as (server, _):
        client = FileClient(server, kernel.execute, file).run()
    assert client.state != "WORKFLOW_COMPLETED" and said in " ".join(prose(client)[-2:])
