"""The route through state files: each reply is applied by `apply-transition`."""

import json

import pytest

from nbpilot_server.engines.foreign import verdict
from support.reference_client import FileClient
from support.serving import ROOT


@pytest.fixture
def state(kernel):
    (kernel.folder / "sales.csv").write_text("shop,sales\na,1\nb,5\nb,2\n")
    state = json.loads((ROOT / "examples/states/idle.json").read_text())
    state["state"]["variables"] = {
        "user_problem": "Total sales by shop",
        "user_submit_files": ["./sales.csv"],
    }
    return state


def run(server, execute, folder, state, *judge):
    (file := folder / "state.json").write_text(json.dumps(state))
    return FileClient(server, execute, file, *judge).run()


def completed(folder):
    progress = json.loads((folder / "state.json").read_text())["observation"]["location"][
        "progress"
    ]
    return [step["title"] for step in progress["steps"]["completed"]]


@pytest.mark.parametrize("judge", ["/reflecting", "/planning"])
@pytest.mark.parametrize("noise", [0, 20_000], ids=["seen", "dropped"])
def test_from_idle_to_the_answer(server, kernel, tmp_path, state, judge, noise):
    def execute(code):
        return kernel.execute(code.replace("SEED = 0", f"SEED = print('.' * {noise})"))

    client = run(server, execute, tmp_path, state, judge)
    assert (client.state, client.errors) == ("WORKFLOW_COMPLETED", [])
    assert client.answer.split()[:6] == ["shop", "sales", "b", "7", "a", "1"]
    assert completed(tmp_path) == ["Load and profile the data", "Answer the problem"]
    assert sum(verdict.PASSED in cell["content"] for cell in client.cells) == 1 + bool(noise)


def test_a_cell_that_raised_is_found_out_though_its_output_is_dropped(
    server, kernel, tmp_path, state, monkeypatch
):
    def execute(code):
        return kernel.execute(code.replace("SEED = 0", "SEED = print('.' * 20_000) + 1"))

    monkeypatch.setattr(verdict, "PAUSE_SECONDS", 0)
    client = run(server, execute, tmp_path, state)
    assert (client.state, client.exchanges[-1][2].status_code) == ("ACTION_COMPLETED", 409)
    assert completed(tmp_path) == ["Load and profile the data"]
    assert "A cell above failed" in client.answer


def test_a_plan_of_the_clients_own_that_leaves_no_room_is_replaced(server, kernel, tmp_path, state):
    location = state["observation"]["location"]
    stages = [{"stage_id": f"stage_{n}", "title": "Theirs", "goal": "…" * 400} for n in range(8)]
    location["progress"]["stages"] |= {"current": stages[0], "remaining": stages[1:]}
    location["progress"]["steps"]["current"] = {"step_id": "inventory", "title": "Inventory"}
    location["progress"]["behaviors"]["current"] = {"behavior_id": "inventory_b1"}
    location["current"] = {
        "stage_id": "stage_0",
        "step_id": "inventory",
        "behavior_id": "inventory_b1",
    }
    state["state"]["FSM"]["state"] = "BEHAVIOR_RUNNING"
    client = run(server, kernel.execute, tmp_path, state, "/planning")
    assert client.state == "WORKFLOW_COMPLETED" and verdict.PASSED in client.answer
